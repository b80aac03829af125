"""builder's store. All SQL is in this folder. Standard library only."""

#: How long this process waits for a lock. A hook lowers it, with no import of SQLite.
lock_wait_seconds = 10.0
#: A cache entry whose time is that of the last new decision, for a hook that opens no database.
DECIDED = ("ledger", "decided")
