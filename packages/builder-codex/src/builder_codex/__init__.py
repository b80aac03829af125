"""builder's adapter for Codex CLI."""
