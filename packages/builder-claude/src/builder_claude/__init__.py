"""builder's adapter for Claude Code."""
