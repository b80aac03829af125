"""The `builder team` commands."""
