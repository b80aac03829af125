"""Read tasks from the JSON of any tracker."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from builder_core.errors import BuilderError
from builder_core.text.quoting import one_line

MAX_BYTES = 10_000_000
MAX_TASKS = 1000
_MAX_ID = 200

# Each list has the best name first, in the spelling of `_plain`. An id that people type comes
# before the tracker's internal one.
_IDS = ("key", "identifier", "idreadable", "number", "id", "taskid", "ticketid", "gid", "uuid")
_TITLES = ("title", "summary", "name", "subject", "systemtitle", "content", "task", "text")
_BODIES = ("description", "body", "notes", "desc", "details", "systemdescription")
_LABELS = ("labels", "label", "tags", "tag", "systemtags")
_URLS = ("htmlurl", "weburl", "permalinkurl", "permalink", "url")
_REFERENCES = ("ref", "refs", "reference", "pr", "pullrequest", "issue", "branch")
_LISTS = ("tasks", "issues", "tickets", "items", "cards", "results", "nodes", "edges", "data")
#: What people put in a field that has no value.
_NONE = ("0", "-", "no", "none", "null", "n/a", "tbd")
#: Objects in which a tracker keeps the fields of one task.
_INNER = ("node", "fields", "properties", "attributes")
_SPACE = re.compile(r"[\s\ufeff]*")
_SHAPE = 'Give an array such as [{"id": "S-41", "title": "Find an invoice by amount"}].'


class Task(NamedTuple):
    #: Each id that the tracker gives it. The first is the one to show.
    ids: list[str]
    title: str
    body: str
    labels: list[str]
    url: str | None
    #: The values of fields that name an issue, a pull request or a branch.
    references: list[str]
    #: Every text in the item, since a link can be in any field.
    everything: str

    @property
    def id(self) -> str:
        return self.ids[0]


def _refuse(cause: str, fix: str = _SHAPE) -> BuilderError:
    return BuilderError(cause, fix, wrong_call=True)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _fields(item: dict[str, Any]) -> dict[str, Any]:
    fields = {_plain(name): value for name, value in item.items()}
    for name in _INNER:
        if isinstance(fields.get(name), dict):
            fields = {**_fields(fields[name]), **fields}
    return fields


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _texts(value: object) -> list[str]:
    """What a person sees of a value. Trackers wrap labels and rich text in objects."""
    if isinstance(value, list):
        return [text for part in value for text in _texts(part)]
    if isinstance(value, dict):
        names = ("plaintext", "name", "title", "text", "content", "richtext", "multiselect")
        return _first(_fields(value), (*names, "nodes", "edges"))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None or isinstance(value, bool) else str(value).strip()
    return [text.encode("utf-8", "replace").decode()] if text else []


def _first(fields: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    return next(filter(None, (_texts(fields.get(name)) for name in names)), [])


def _ids(fields: dict[str, Any]) -> list[str]:
    plain = (fields.get(name) for name in _IDS)
    return _texts([value for value in plain if not isinstance(value, (list, dict))])


def _is_task(fields: dict[str, Any]) -> bool:
    return bool(_ids(fields) and _first(fields, (*_TITLES, *_BODIES)))


def _items(value: object, *, is_line: bool = False) -> list[Any] | None:
    """The items of one JSON value, or None if it holds no list of tasks."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    fields = _fields(value)
    is_task = _is_task(fields)
    if is_task and is_line:
        return [value]
    # A board has an id and a name too, so a list of tasks under a known name comes first.
    for name in _LISTS:
        found = _items(fields.get(name))
        if found is not None and (not is_task or any(isinstance(each, dict) for each in found)):
            return found
    if _ids(fields) or _first(fields, _TITLES):
        return [value]
    inner = (_items(part) for name, part in fields.items() if not name.startswith("error"))
    lists = [found for found in inner if found is not None]
    full = [found for found in lists if found and isinstance(found[0], dict)]
    return full[0] if len(full) == 1 else [] if lists and not any(lists) else None


def _values(text: str) -> Iterator[Any]:
    """One JSON value, or several in a row: JSON lines, or the pages of an API."""
    decoder, place = json.JSONDecoder(parse_constant=lambda _: None), 0  # NaN is no value
    while True:
        place = _SPACE.match(text, place).end()  # type: ignore[union-attr]
        if place == len(text):
            return
        value, place = decoder.raw_decode(text, place)
        yield value


def _task(item: object, name: str) -> Task:
    if not isinstance(item, dict):
        raise _refuse(f"{name} is not an object: {one_line(json.dumps(item), 60)}.")
    fields = _fields(item)
    ids = _ids(fields)
    body = " ".join(_first(fields, _BODIES))
    title = " ".join(_first(fields, _TITLES)) or body.partition("\n")[0].strip()
    if not ids:
        raise _refuse(
            f"{name} has no id" + (f": {one_line(title, 60)!r}." if title else "."),
            f"Give it one of these fields: {', '.join(_IDS)}.",
        )
    if len(ids[0]) > _MAX_ID or not ids[0].isprintable():
        raise _refuse(f"{name} has an id that is not one line of at most {_MAX_ID} characters.")
    if not title:
        raise _refuse(
            f"{name} has no title: {ids[0]!r}.",
            f"Give it one of these fields: {', '.join(_TITLES)}.",
        )
    labels = [
        label.strip()
        for key in _LABELS
        for text in _texts(fields.get(key))
        for label in re.split("[,;]", text)
    ]
    url = next(iter(_first(fields, _URLS)), None)
    references = _texts([fields.get(key) for key in _REFERENCES])
    references = [each for each in references if each not in ids and each.lower() not in _NONE]
    return Task(ids, title, body, labels, url, references, "\n".join(_strings(item)))


def _all_items(raw: bytes, source: str) -> list[Any]:
    values = list(_values(raw.decode(json.detect_encoding(raw))))
    if not values:
        raise _refuse(f"{source} is empty.", f"Check the command that made it. {_SHAPE}")
    items = []
    for number, value in enumerate(values, 1):
        found = _items(value, is_line=len(values) > 1)
        if found is None:
            raise _refuse(
                f"JSON value {number} of {source} does not hold one list of tasks: "
                f"{one_line(json.dumps(value), 80)}."
            )
        items += found
    return items


def parse(raw: bytes, source: str) -> list[Task]:
    """The tasks in order, each once. `source` names the input in an error."""
    fewer = "Ask the tracker for fewer tasks, such as today's."
    if len(raw) > MAX_BYTES:
        raise _refuse(f"{source} is larger than {MAX_BYTES // 10**6} MB.", fewer)
    try:
        items = _all_items(raw, source)
        if len(items) > MAX_TASKS:
            raise _refuse(f"{source} has {len(items)} tasks, and the limit is {MAX_TASKS}.", fewer)
        read = [_task(item, f"Item {n} of {source}") for n, item in enumerate(items, 1)]
    except json.JSONDecodeError as error:
        raise _refuse(f"{source}, line {error.lineno}, is not valid JSON: {error.msg}.") from error
    except UnicodeDecodeError as error:
        raise _refuse(f"{source} is not UTF-8 text.", "Save it as UTF-8.") from error
    except (RecursionError, ValueError) as error:
        raise _refuse(f"{source} has a value that is too deep or too long.") from error
    tasks: dict[str, Task] = {}
    for number, task in enumerate(read, 1):
        if tasks.setdefault(task.id.casefold(), task).title != task.title:
            raise _refuse(
                f"Item {number} of {source} has the id {task.id!r} of an earlier, different task.",
                "Give each task its own id.",
            )
    return list(tasks.values())
