"""Cut an entry that the person wrote out of a JSON or TOML text, and put its bytes back."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from builder_core.sync import lock
from builder_core.sync.edits import json_text, toml_text
from builder_core.sync.lock import Cut, Taken
from builder_core.text import jsonc

Place = Sequence["str | int"]


@lru_cache(maxsize=8)
def _document(name: str, text: str) -> Any:
    if name.endswith(".toml"):
        return json.loads(json.dumps(toml_text.loads(text), default=str))
    json_text.parse(text)
    return jsonc.loads(text)


def _places(value: Any, path: Sequence[str | None]) -> Iterator[Place]:
    if not path:
        yield ()
    elif path[0] is None and isinstance(value, list):
        for index, item in enumerate(value):
            yield from ((index, *rest) for rest in _places(item, path[1:]))
    elif isinstance(value, dict) and path[0] and path[0] in value:
        yield from ((path[0], *rest) for rest in _places(value[path[0]], path[1:]))


def _alone(value: Any, place: Place) -> Any:
    """Without the other items of each list on the way."""
    if not place:
        return value
    inner = _alone(value[place[0]], place[1:])
    return [inner] if isinstance(place[0], int) else {**value, place[0]: inner}


def value_at(name: str, text: str, place: Place) -> Any:
    """A handler in a group comes with its group, which has its matcher."""
    value = _document(name, text)
    for depth, step in enumerate(place):
        value = value[step]
        if isinstance(step, int):
            return _alone(value, place[depth + 1 :])
    return value


def find(name: str, text: str, taken: Taken) -> Place | None:
    """A member is known by its name, and an item of a list by its value."""
    for place in _places(_document(name, text), taken.path):
        if None not in taken.path or lock.of_value(value_at(name, text, place)) == taken.hash:
            return place
    return None


def _nodes(text: str, place: Place) -> list[json_text.Node]:
    nodes = [json_text.top(text)]
    for step in place:
        found = json_text.find(nodes[-1], (step,)) if isinstance(step, str) else None
        nodes.append(found or nodes[-1].children[int(step)])
    return nodes


def _without(name: str, text: str, place: Place) -> str:
    if name.endswith(".toml"):
        return toml_text.without(text, tuple(map(str, place)))
    nodes = _nodes(text, place)
    lists = [depth for depth, step in enumerate(place) if isinstance(step, int)]
    is_last_of_group = len(lists) > 1 and len(nodes[lists[-1]].children) == 1
    depth = lists[-2] if is_last_of_group else len(place) - 1
    rest = json_text.remove(text, nodes[depth], nodes[depth + 1])
    parent = _nodes(rest, place[:depth])[-1]
    if not rest[parent.start + 1 : parent.end - 1].strip():
        return rest[: parent.start + 1] + rest[parent.end - 1 :]
    was_laid_out = json_text.laid_out(text, nodes[depth]) == text
    return (was_laid_out and json_text.laid_out(rest, parent)) or rest


def without(name: str, text: str, taken: Taken) -> str:
    """A list can hold the item twice."""
    while place := find(name, text, taken):
        text = _without(name, text, place)
    return text


def _shared(first: str, second: str) -> int:
    """The length of the start that both have."""
    different = (n for n, (one, other) in enumerate(zip(first, second)) if one != other)
    return next(different, min(len(first), len(second)))


def _lead(text: str, place: int) -> str:
    return lock.of_text(text[max(place - 24, 0) : place])


def cut(name: str, text: str, taken: Taken, value: object) -> tuple[str, Cut]:
    new = without(name, text, taken)
    before = _shared(text, new)
    after = _shared(text[before:][::-1], new[before:][::-1])
    removed, size = text[before : len(text) - after], len(new) - before - after
    lead = _lead(new, before)
    return new, Cut.of(removed, value, before=before, size=size, after=after, lead=lead)


def _spliced(name: str, text: str, taken: Taken, was: Cut) -> str | None:
    """A place is right if the same cut there gives this text."""
    known = [was.before, len(text) - was.after - was.size]
    marked = (place for place in chain(known, range(len(text))) if _lead(text, place) == was.lead)
    for start in chain(islice(marked, 20), known):
        old = text[:start] + was.removed() + text[start + was.size :]
        with suppress(ValueError):
            if old != text and without(name, old, taken) == text:
                return old
    return None


def put_back(name: str, text: str, taken: Taken, was: Cut) -> str:
    """With no place for its bytes, the entry goes last, in the file's style."""
    if old := _spliced(name, text, taken, was):
        return old
    if "\r\n" in text and (old := _spliced(name, text.replace("\r\n", "\n"), taken, was)):
        return old.replace("\n", "\r\n")  # git's autocrlf
    if name.endswith(".toml"):
        return toml_text.add(text, taken.names(), was.value())
    return json_text.put(text, taken.names(), was.value(), is_item=None in taken.path)
