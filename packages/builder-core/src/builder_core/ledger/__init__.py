"""builder's store. All SQL is in this folder. Standard library only."""

#: How long this process waits for a lock. A hook lowers it, with no import of SQLite.
lock_wait_seconds = 10.0
