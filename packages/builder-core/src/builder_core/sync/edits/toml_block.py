"""builder's tables in a TOML file. They are one managed block, at the file's end."""

from __future__ import annotations

import copy
from typing import Any

import tomli
import tomli_w

from builder_core.sync.wants import Drift, Want
from builder_core.text import blocks


def loads(text: str) -> dict[str, Any]:
    try:  # as text, because `nan` differs from itself
        return tomli.loads(text.lstrip("\ufeff"), parse_float=str.encode)
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"it is not TOML: {error}") from error


def dumps(table: dict[str, str]) -> str:
    return tomli_w.dumps(table, multiline_strings=True)


def _table(document: dict[str, Any], path: tuple[str, ...]) -> dict[str, Any]:
    for key in path:
        document = document.setdefault(key, {})
        if not isinstance(document, dict):
            raise ValueError(f'"{key}" is not a table')
    return document


def _joined(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    both = copy.deepcopy(first)
    for key, value in second.items():
        is_shared = isinstance(value, dict) and isinstance(both.get(key), dict)
        both[key] = _joined(both[key], value) if is_shared else value
    return both


def _only_adds(theirs: object, ours: dict[str, Any]) -> bool:
    """A table below builder's, such as the settings of one tool, is no entry of the same name."""
    if not isinstance(theirs, dict) or not theirs:
        return False
    return all(isinstance(value, dict) and key not in ours for key, value in theirs.items())


def body(name: str, text: str, want: Want) -> tuple[str | None, list[Drift]]:
    """The block's text. Raises ValueError if the block cannot stand apart from the rest."""
    whole, rest, old = loads(text), blocks.without(text, False), blocks.find(text, False)
    theirs, drifts = loads(rest), []
    if old and whole != _joined(theirs, loads(old.body)):
        raise ValueError("a key after `builder:end` joins builder's table: put it above the block")
    ours: dict[str, Any] = {}
    for entry in want.entries:
        siblings = _table(theirs, entry.path[:-1])
        if entry.path[-1] not in siblings or _only_adds(siblings[entry.path[-1]], entry.value):
            _table(ours, entry.path[:-1])[entry.path[-1]] = entry.value
        else:
            drifts += entry.clash(name, siblings[entry.path[-1]])
    if not ours:
        return None, drifts
    tables = tomli_w.dumps(ours).strip()
    try:
        loads(blocks.put(text, tables, False))
    except ValueError as error:
        raise ValueError(f"a table of yours has the name of one of builder's: {error}") from error
    return tables, drifts
