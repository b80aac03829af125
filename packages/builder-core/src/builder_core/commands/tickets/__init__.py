"""One module for each `builder ticket` command."""
