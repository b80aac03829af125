"""From a file, its record and what builder wants there, to the new file. It writes nothing."""

from __future__ import annotations

from dataclasses import dataclass

from builder_core.sync import lock
from builder_core.sync.edits import json_entries, toml_block
from builder_core.sync.lock import Record
from builder_core.sync.places import Content
from builder_core.sync.wants import MERGE_CONFLICT, Drift, Want, state
from builder_core.text import blocks


@dataclass
class Edit:
    name: str
    old: Content | None
    new: Content | None
    #: None when builder owns nothing in the new file.
    record: Record | None
    drifts: list[Drift]


def _block(name: str, text: str, body: str | None, is_markdown: bool) -> tuple[str, list[Drift]]:
    old = blocks.find(text, is_markdown)
    actual = blocks.digest(old.body) if old else None
    wanted = None if body is None else blocks.digest(body)
    is_edited = old is not None and old.is_edited
    found = state(None if is_edited else actual, actual, wanted) or ("stale" if is_edited else None)
    if not found:
        return text, []
    new = blocks.without(text, is_markdown) if body is None else blocks.put(text, body, is_markdown)
    return new, [Drift(found, name)]


def _part(name: str, old: Content | None, record: Record, want: Want) -> Edit:
    text = old.text if old else ""
    if "\0" in text:
        raise ValueError("it is not UTF-8 text")
    if want.kind == "json":
        text, drifts = json_entries.edit(name, text, record, want)
        is_owner = bool(record.entries)
    else:
        body, drifts = toml_block.body(name, text, want) if want.kind == "toml" else (want.body, [])
        text, more = _block(name, text, body, is_markdown(name))
        is_owner, drifts = body is not None, drifts + more
    is_gone = record.created and not text.strip("\ufeff \t\r\n")
    new = None if is_gone else Content(text, bool(old and old.is_executable))
    return Edit(name, old, new, record if is_owner else None, drifts)


def _whole(name: str, old: Content | None, record: Record | None, want: Want) -> Edit:
    actual = lock.of_text(old.text) if old else None
    wanted = None if want.body is None else lock.of_text(want.body)
    if old and record is None:
        return Edit(name, old, old, None, [] if actual == wanted else [Drift("conflict", name)])
    is_merged = old and record and (actual == record.their_hash or lock.CONFLICT.search(old.text))
    found = state(actual if is_merged else record.hash if record else None, actual, wanted)
    if old and not found and want.is_executable:
        has_gained_crlf = "\r\n" in old.text and "\r\n" not in (want.body or "")
        found = "stale" if has_gained_crlf or not old.is_executable else None
    new = None if want.body is None else Content(want.body, want.is_executable)
    kept = Record(kind="file", hash=wanted) if wanted else None
    return Edit(name, old, new if found else old, kept, [Drift(found, name)] if found else [])


def is_markdown(name: str) -> bool:
    return name.lower().endswith(".md")


def malformed(name: str, old: Content | None, record: Record | None, error: ValueError) -> Edit:
    cause = MERGE_CONFLICT if old and lock.CONFLICT.search(old.text) else str(error)
    return Edit(name, old, old, record, [Drift("malformed", name, cause)])


def edit(name: str, old: Content | None, record: Record | None, want: Want) -> Edit:
    if want.kind == "file":
        return _whole(name, old, record, want)
    draft = record.model_copy(deep=True) if record and old else Record(kind=want.kind)
    draft.created = draft.created or old is None
    try:
        return _part(name, old, draft, want)
    except ValueError as error:
        return malformed(name, old, record, error)
