"""The ledger's format versions. A released entry never changes, and a new one only adds."""

#: Each entry is the oldest format whose code can still use the ledger, and the statements.
MIGRATIONS = (
    (
        1,
        (
            "CREATE TABLE formats (version INTEGER PRIMARY KEY, oldest_reader INTEGER NOT NULL)",
            """CREATE TABLE records (
                id TEXT PRIMARY KEY,
                kind TEXT NOT NULL,
                repository TEXT NOT NULL,
                topic TEXT NOT NULL,
                at REAL NOT NULL,
                data TEXT NOT NULL
            )""",
            "CREATE INDEX records_by_topic ON records (kind, repository, topic, at)",
            "CREATE INDEX records_by_time ON records (kind, repository, at)",
        ),
    ),
)
CURRENT = len(MIGRATIONS)
