"""Make the receipt for one run of a check."""

from __future__ import annotations

import os
import re

from builder_core.ledger.record import Record
from builder_core.record import proof
from builder_core.record.line import Line
from builder_core.text import masking

_TAIL = 2000
#: Masking needs the name before a secret, so it reads more than it keeps.
READ_BEHIND = 16_000
_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f]")


def _clean(text: str) -> str:
    plain = _ESCAPE.sub("", text.encode("utf-8", "replace").decode())
    return masking.mask_variables(plain, os.environ)


def _tail(output: str) -> str:
    was_cut = len(output.encode("utf-8", "replace")) >= READ_BEHIND
    mask = masking.mask_end if was_cut else masking.mask
    return mask(_clean(output[-READ_BEHIND:]))[-_TAIL:]


def make(
    line: Line,
    command: str,
    *,
    name: str | None,
    code: int,
    seconds: float | None,
    output: str,
    fingerprint: str | None,
    cause: str | None,
) -> Record:
    """A receipt with no fingerprint proves nothing, and `cause` says why."""
    data = {
        "name": name,
        "command": masking.mask_command_start(_clean(command), _TAIL),
        "key": proof.key(command),
        "exit": code,
        "seconds": seconds and round(seconds, 2),
        "tail": _tail(output),
        "fingerprint": fingerprint,
        "cause": cause,
    }
    return Record("proof", line.name, data, line.repository)
