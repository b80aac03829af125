"""builder's adapter for Cursor CLI."""
