"""builder's entries in the person's inline TOML table, to which no later table can add."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from builder_core.sync import lock
from builder_core.sync.edits import toml_text
from builder_core.sync.lock import Owned, Record
from builder_core.sync.wants import Drift, Want, state


def _hash(value: Any, path: tuple[str, ...]) -> str | None:
    for key in path:
        if not isinstance(value, dict) or key not in value:
            return None
        value = value[key]
    return lock.of_value(value)


def edit(name: str, text: str, record: Record, want: Want) -> tuple[str, list[Drift], Want]:
    """Also updates the record. The last result is what is left for the block."""
    recorded = {owned.path: owned.hash for owned in record.entries}
    wanted = {entry.path: entry for entry in want.entries}
    document, drifts = toml_text.loads(text), []
    record.entries = []
    for path in dict.fromkeys([*wanted, *recorded]):
        actual = _hash(document, path)
        if (actual is None or path not in recorded) and (
            actual or not toml_text.inline_table(text, path)
        ):
            continue
        entry = wanted.pop(path, None)
        after = lock.of_value(entry.value) if entry else None
        if found := state(recorded.get(path), actual, after):
            drifts.append(Drift(found, name, ".".join(path)))
            text = toml_text.without(text, path)
            text = toml_text.add(text, path, entry.value) if entry else text
        if after:
            record.entries.append(Owned(path=path, hash=after))
    return text, drifts, replace(want, entries=[e for e in want.entries if e.path in wanted])
