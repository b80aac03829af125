"""What intake keeps for a repository: its settings, and the ids of the tasks that are seen."""

from __future__ import annotations

import re

from builder_core.errors import BuilderError
from builder_core.ledger import older
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader
from builder_core.record.line import Line
from builder_core.system import files
from builder_core.text import jsonc

SETTINGS = ("source", "repo", "mark")


def checked_repo(text: str) -> str:
    """A repository as gh takes it. The address of its page is accepted too."""
    name = re.sub(r"^https?://|(\.git)?/*$", "", text.strip())
    if not re.fullmatch(r"(\w[\w.:-]*/)?\w[\w.-]*/[\w.-]+", name):
        raise BuilderError(
            f"{text!r} is not the name of a repository.",
            "Give OWNER/NAME or HOST/OWNER/NAME, as in `builder intake --settings repo=acme/shop`.",
            wrong_call=True,
        )
    return name


def setting_record(line: Line, name: str, value: str) -> Record:
    """An empty value clears the setting."""
    value = checked_repo(value) if name == "repo" and value else value
    return Record("intake-setting", name, {"value": value}, line.repository)


def settings(line: Line) -> dict[str, str | None]:
    with Reader(line.cwd) as reader:
        records = reader.find("intake-setting", None, line.repository)
    values = {record.topic: record.data["value"] for record in reversed(records)}
    path = None if set(SETTINGS) <= set(values) else older.to_read("intake/config.json")
    values = {**(jsonc.read(path) if path else {}), **values}
    texts = {name: value.strip() for name, value in values.items() if isinstance(value, str)}
    return {name: texts.get(name) or None for name in SETTINGS}


def seen_record(line: Line, ids: list[str], *, is_seen: bool) -> Record:
    return Record("intake-seen", "", {"ids": ids, "is_seen": is_seen}, line.repository)


def seen(line: Line) -> set[str]:
    """The ids, in folded letter case."""
    path = older.to_read("intake/seen.txt")
    ids = {each.strip().casefold() for each in files.read(path).splitlines()} if path else set()
    with Reader(line.cwd) as reader:
        records = reader.find("intake-seen", None, line.repository)
    for record in reversed(records):
        named = {str(each).casefold() for each in record.data["ids"]}
        ids = ids | named if record.data["is_seen"] else ids - named
    return ids
