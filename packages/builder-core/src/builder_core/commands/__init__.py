"""One module per command. Each parses, calls a habit and prints. Standard library only."""
