"""Store a command's record, and say so when it must wait in the outbox."""

from __future__ import annotations

import os
import sys

from builder_core.ledger import records
from builder_core.ledger.record import Record


def keep(record: Record) -> None:
    note = records.add(record, os.getcwd())
    if note:
        print(f"builder: {note}", file=sys.stderr)
