"""The checks that the repository runs on itself."""
