"""Commands that need the Python package and its dependencies."""
