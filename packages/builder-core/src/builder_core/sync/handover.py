"""How `init` hands an imported entry or file over to sync.

A collector gives a `Handed` for each place that holds a thing which it imports. The entry keeps
its bytes while builder.json says the same. After an edit there, sync cuts it out and writes its
own. `--remove` puts it back.

So a part of sync does two things. It adds nothing where `Projection.stands`. And it reads the
person's entries through `Projection.text`, which no longer has those that this sync cuts out.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from builder_core.sync import lock, places
from builder_core.sync.edits import cuts
from builder_core.sync.lock import Lock, Taken
from builder_core.sync.spec import Spec
from builder_core.system import files, paths, repository


class Handed(NamedTuple):
    file: str
    #: The keys and list indexes down to the entry, such as ("hooks", "Stop", 0, "hooks", 1).
    #: Empty for a whole file, which sync then owns if it writes a file of that name.
    place: tuple[str | int, ...]
    #: The field of builder.json that now holds it, such as ("mcp", "db"). In a list of texts, the
    #: last step is the text itself.
    source: tuple[str, ...]
    #: The harnesses that get it from there. While builder.json names none, it stays the person's.
    readers: Sequence[str]
    #: Other harnesses that run it, with their own payload. With one of them, sync cuts it at once.
    guests: Sequence[str] = ()


def fields(spec: Spec) -> dict[str, Any]:
    return spec.model_dump(mode="json", exclude_defaults=True, by_alias=True)


def source_hash(spec_fields: Any, source: Sequence[str]) -> str | None:
    """None if builder.json has no such field."""
    for step in source:
        if not isinstance(spec_fields, (dict, list)) or step not in spec_fields:
            return None
        spec_fields = spec_fields[step] if isinstance(spec_fields, dict) else step
    return lock.of_value(spec_fields)


def _note(root: str) -> str:
    """It is outside the worktree, so that `init` writes no file there but builder.json."""
    if repo := repository.find(root):
        return os.path.join(repo.git_folder, "builder-imported.json")
    return paths.cache("imported", lock.of_text(root))


def waiting(root: str) -> dict[str, list[Taken]]:
    """What `init` has handed over in this worktree. sync copies it into its lock."""
    return lock.parse(note := _note(root), places.text(root, note)).taken


def leave(root: str, spec: Spec, handed: Iterable[Handed]) -> None:
    """`spec` is the new builder.json. What it does not hold is not handed over."""
    note, held = Lock(format=1, taken=waiting(root)), fields(spec)
    for one in handed:
        name, source = places.real_name(root, one.file), source_hash(held, one.source)
        text = places.text(root, name)
        if source is None or text is None:
            continue
        value = cuts.value_at(name, text, one.place) if one.place else None
        taken = Taken(
            path=tuple(step if isinstance(step, str) else None for step in one.place),
            hash=lock.of_value(value) if one.place else lock.of_text(text),
            source=one.source,
            source_hash=source,
            readers=sorted(one.readers),
            guests=sorted(one.guests),
        )
        same = [old for old in note.taken.get(name, []) if old.key() == taken.key()]
        taken.readers = sorted({*taken.readers, *(r for old in same for r in old.readers)})
        note.taken[name] = [*(old for old in note.taken.get(name, []) if old not in same), taken]
    if written := note.text():
        files.write(_note(root), written)
