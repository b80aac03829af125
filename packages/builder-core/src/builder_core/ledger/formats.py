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
    (
        1,
        (
            """CREATE TABLE rules (
                id INTEGER PRIMARY KEY,
                effect TEXT NOT NULL,
                kind TEXT NOT NULL,
                destination TEXT NOT NULL,
                repository TEXT,
                expires REAL,
                made REAL NOT NULL,
                removed REAL
            )""",
            """CREATE TABLE holds (
                id INTEGER PRIMARY KEY,
                code TEXT NOT NULL,
                harness TEXT NOT NULL,
                session TEXT NOT NULL,
                action TEXT NOT NULL,
                about TEXT NOT NULL,
                at REAL NOT NULL,
                approved REAL,
                used REAL
            )""",
            "CREATE INDEX holds_by_action ON holds (action)",
            "CREATE INDEX holds_by_time ON holds (at)",
            """CREATE TABLE sends (
                id INTEGER PRIMARY KEY,
                at REAL NOT NULL,
                harness TEXT NOT NULL,
                session TEXT NOT NULL,
                call TEXT NOT NULL,
                repository TEXT,
                branch TEXT,
                kind TEXT NOT NULL,
                destination TEXT NOT NULL,
                command TEXT NOT NULL,
                state TEXT NOT NULL,
                cover TEXT,
                code TEXT
            )""",
            "CREATE INDEX sends_by_call ON sends (call)",
        ),
    ),
)
CURRENT = len(MIGRATIONS)
