"""This machine: processes, git, locks, files, the cache and paths."""
