"""builder's adapter for pi."""
