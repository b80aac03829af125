"""builder's adapter for opencode."""
