"""Read shell text, and say which commands it runs. Nothing here runs it."""
