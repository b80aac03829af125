"""From a file, its record and what builder wants there, to the new file. It writes nothing."""

from __future__ import annotations

from dataclasses import dataclass

from builder_core.sync import lock
from builder_core.sync.edits import json_entries, toml_block, toml_inline
from builder_core.sync.lock import Record
from builder_core.sync.places import Content
from builder_core.sync.wants import MERGE_CONFLICT, Drift, Want, state
from builder_core.text import blocks, shapes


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
    if old and old.is_edited:  # a marker of an earlier release has no shape
        now, coming = (shapes.of_text(one, is_markdown) for one in (old.body, body or ""))
        found: str | None = "stale" if body is not None and now == coming else "hand-edited"
    else:
        found = None if old and old.written == wanted else state(actual, actual, wanted)
    if not found:
        return text, []
    new = blocks.without(text, is_markdown) if body is None else blocks.put(text, body, is_markdown)
    return new, [Drift(found, name)]


def _part(name: str, old: Content | None, record: Record, want: Want) -> Edit:
    text = old.text if old else ""
    if "\0" in text:
        raise ValueError("it is not UTF-8 text")
    if want.kind == "json" and not name.endswith(".toml"):
        text, drifts = json_entries.edit(name, text, record, want)
        is_owner = bool(record.entries)
    else:
        body, drifts = want.body, []
        if want.kind != "block":
            text, drifts, want = toml_inline.edit(name, text, record, want)
            body, clashes = toml_block.body(name, text, want)
            # The git gate wants a block in each file of the kind "toml".
            record.kind, drifts = "json" if body is None else "toml", drifts + clashes
        text, more = _block(name, text, body, is_markdown(name))
        is_owner, drifts = body is not None or bool(record.entries), drifts + more
    is_gone = record.created and not text.strip("\ufeff \t\r\n")
    new = None if is_gone else Content(text, bool(old and old.is_executable))
    return Edit(name, old, new, record if is_owner else None, drifts)


def of_whole(name: str, text: str) -> Record:
    return Record(kind="file", hash=lock.of_text(text), shape=shapes.of_file(name, text))


def _whole(name: str, old: Content | None, record: Record | None, want: Want) -> Edit:
    actual = lock.of_text(old.text) if old else None
    wanted = None if want.body is None else lock.of_text(want.body)
    if old and record is None:
        return Edit(name, old, old, None, [] if actual == wanted else [Drift("conflict", name)])
    is_merged = old and record and (actual == record.their_hash or lock.CONFLICT.search(old.text))
    recorded = record.hash if record else None
    is_reformatted = bool(
        old
        and record
        and actual != recorded
        and (
            shape := record.shape or (recorded == wanted and shapes.of_file(name, want.body or ""))
        )
        and shapes.of_file(name, old.text) == shape
    )
    found = state(actual if is_merged or is_reformatted else recorded, actual, wanted)
    found = None if is_reformatted and recorded == wanted else found
    if old and not found and want.is_executable:
        has_gained_crlf = "\r\n" in old.text and "\r\n" not in (want.body or "")
        found = "stale" if has_gained_crlf or not old.is_executable else None
    new = None if want.body is None else Content(want.body, want.is_executable)
    if record and not found and (is_reformatted or recorded == wanted):
        kept = Record(kind="file", hash=recorded, shape=record.shape) if wanted else None
    else:
        kept = of_whole(name, want.body) if want.body is not None else None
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
