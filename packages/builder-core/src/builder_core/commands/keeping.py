"""Store a command's record, and say so when it must wait in the outbox."""

from __future__ import annotations

import argparse
import os
import sys

from builder_core.commands import output
from builder_core.ledger import records
from builder_core.ledger.record import Record
from builder_core.text import masking

_MAX_TEXT = 4000


def keep(record: Record) -> None:
    note = records.add(record, os.getcwd())
    if note:
        print(f"builder: {note}", file=sys.stderr)


def stored_text(text: str) -> str:
    """An argparse type for a sentence that goes into the ledger."""
    if len(text) > _MAX_TEXT:
        raise argparse.ArgumentTypeError(f"it has over {_MAX_TEXT} characters, so shorten it")
    return masking.mask_prose(output.not_blank(text))
