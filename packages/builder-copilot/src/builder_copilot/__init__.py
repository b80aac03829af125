"""builder's adapter for GitHub Copilot CLI."""
