"""Which of builder's files git ignores, and the block in `.gitignore` that adds to them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping

from builder_core.harness.surface import RUNNER
from builder_core.sync import places
from builder_core.sync.lock import Record
from builder_core.sync.projection import Projection
from builder_core.sync.wants import Want
from builder_core.system import git, repository
from builder_core.text import blocks

NAME = ".gitignore"


def pattern(name: str) -> str:
    return "/" + re.sub(r"([\\*?\[ ])", r"\\\1", name)


def _listed(root: str) -> list[str]:
    try:
        block = blocks.find(places.text(root, NAME) or "", False)
    except blocks.MalformedError:  # the edit of that file names the fault
        return []
    return block.body.split("\n") if block else []


def unlisted(root: str, wants: Mapping[str, Want]) -> set[str]:
    """The names that the block is about to gain."""
    new = set((wants[NAME].body or "").split("\n")) - set(_listed(root)) if NAME in wants else ()
    return {name for name in wants if pattern(name) in new}


def tracked(root: str, names: Collection[str]) -> set[str]:
    if not names or repository.find(root) is None:
        return set()
    tops = sorted({f":(literal){name.partition(os.sep)[0]}" for name in names})
    return set(git.output(root, "ls-files", "-z", "--", *tops, seconds=30).split("\0")) & {*names}


def by_the_person(root: str, names: Collection[str], ours: Collection[str]) -> set[str]:
    """The names that git ignores through a rule that is not builder's."""
    if repository.find(root) is None:
        return set()
    asked = "".join(f"./{name}\0" for name in names if name.isprintable())
    words = ("check-ignore", "--verbose", "-z", "--stdin")
    # It exits 128 at a path in a submodule, and what it printed before that still holds.
    cells = git.output(root, *words, seconds=120, fine=(0, 1, 128), stdin=asked).split("\0")
    listed = _listed(root)
    return {
        name.removeprefix("./")
        for source, rule, name in zip(cells[::4], cells[2::4], cells[3::4])
        if not rule.startswith("!")
        and (rule not in listed if source == NAME else source not in ours)
    }


def project(out: Projection, records: Mapping[str, Record]) -> None:
    """Also marks each file that it lists as private. A tracked file stays as it is."""
    known = tracked(out.root, out.wants)
    names, listed = list(out.ignored), _listed(out.root)

    def can_hide(name: str) -> bool:
        is_ours = name in records and (records[name].created or records[name].kind == "file")
        is_new = not os.path.exists(os.path.join(out.root, name))
        return name not in known and (is_new or is_ours or pattern(name) in listed)

    # A committed entry must find its runner in a new clone.
    callers = [name for name, want in out.wants.items() if any(e.mark for e in want.entries)]
    needed = None if all(map(can_hide, callers)) else os.path.dirname(RUNNER)
    for name, want in out.wants.items():
        if name in known:
            if name in out.ignored:
                out.note(None, f"git tracks {name}. Run `git rm --cached {name}`: it is personal.")
            want.is_private = False
        elif out.spec.generated == "ignored" and not want.is_private:
            want.is_private = can_hide(name) and os.path.dirname(name) != needed
            names += [name] if want.is_private else []
    if names and (out.wants or listed):  # with nothing to sync, it writes nothing
        out.want(NAME, "block").body = "\n".join(sorted({*map(pattern, names)}))
