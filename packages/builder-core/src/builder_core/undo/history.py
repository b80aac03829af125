"""Copies of what only git holds: a stash, a branch, staged content. A save only reads from git."""

from __future__ import annotations

import itertools
import os

from builder_core.errors import BuilderError
from builder_core.system import deadline, git
from builder_core.text.quoting import quoted
from builder_core.undo import blobs, catalog, disk
from builder_core.undo.model import BRANCH, STAGED, STASH, Entry, Wanted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_AS_STORED = {"GIT_NO_LAZY_FETCH": "1", "GIT_NO_REPLACE_OBJECTS": "1"}


def _ask(repository: str, *words: str, stdin: str = "") -> str:
    return git.output(repository, *words, stdin=stdin, seconds=deadline.left(60), env=_AS_STORED)


def _staying(repository: str, leaving: set[str]) -> str:
    """The refs that keep their objects, as lines that leave those objects out of a pack."""
    form = "--format=%(objectname) %(refname) %(symref)"
    listed = _ask(repository, "for-each-ref", form, "refs/heads", "refs/remotes", "refs/tags")
    rows = (line.split(" ") for line in listed.split("\n") if line)
    return "".join(f"^{oid}\n" for oid, *names in rows if leaving.isdisjoint(names))


def _packs(root: str, wanted: Wanted) -> Iterator[tuple[Entry, bytes]]:
    leaving = {f"refs/heads/{ref.name}" for ref in wanted.refs if ref.kind == BRANCH}
    staying: dict[str, str] = {}
    for ref in dict.fromkeys(wanted.refs):
        repository = ref.repository or root
        if repository not in staying:
            staying[repository] = _staying(repository, leaving)
        # With one thread, the same objects give the same pack, which is then stored once.
        words = ("pack-objects", "--revs", "--stdout", "--quiet", "--threads=1")
        pack = _ask(repository, *words, stdin=f"{ref.commit}\n{staying[repository]}")
        yield Entry(ref.kind, ref.name, target=ref.commit, repository=repository), os.fsencode(pack)


def _staged(root: str, wanted: Wanted) -> Iterator[tuple[Entry, bytes]]:
    # A submodule's entry names a commit of another repository, and has no content here.
    every = [each for each in dict.fromkeys(wanted.staged) if each.mode != 0o160000]
    for repository in dict.fromkeys(each.repository or root for each in every):
        own = [each for each in every if (each.repository or root) == repository]
        asked = "".join(f"{each.oid}\n" for each in own)
        answer, end = os.fsencode(_ask(repository, "cat-file", "--batch", stdin=asked)), 0
        for each, path in zip(own, disk.real(each.path for each in own)):
            start = answer.index(b"\n", end) + 1
            size = answer[end:start].split()[-1]
            if not size.isdigit():
                raise OSError(0, f"git does not have the staged object {each.oid}")
            end = start + int(size) + 1
            entry = Entry(STAGED, path, each.mode, target=each.oid, repository=repository)
            yield entry, answer[start : end - 1]


def contents(root: str, wanted: Wanted) -> Iterator[tuple[Entry, bytes]]:
    yield from _staged(root, wanted)
    yield from _packs(root, wanted)


def unpack(entry: Entry) -> None:
    """Give git the objects of a STASH or a BRANCH again, or raise. It sets no ref.

    A pack leaves out what another branch had. If that branch went later, its save has the rest.
    """
    later = (other for save in catalog.each() for other in save.entries if other.kind == BRANCH)
    walk = ("rev-list", "--quiet", "--objects", entry.target, "--not", "--all")
    for each in itertools.chain([entry], later):
        if each.repository == entry.repository:
            _ask(each.repository, "unpack-objects", "-q", stdin=os.fsdecode(blobs.read(each.blob)))
            if git.run(entry.repository, *walk, seconds=60, env=_AS_STORED).code == 0:
                return
    raise BuilderError(
        f"The {entry.kind} {quoted(entry.path)} builds on commits that git no longer has.",
        "Fetch them from a remote or another clone, then try again.",
    )


def lost(entries: list[Entry]) -> list[Entry]:
    """A branch that only moved ahead is not lost, nor is a stash with a new number."""
    answers: dict[tuple[str, ...], list[str]] = {}

    def rows(*call: str, end: str = "\n") -> list[str]:
        if call not in answers:
            answers[call] = git.run(*call).out.split(end)
        return answers[call]

    def is_there(entry: Entry) -> bool:
        where = entry.repository
        if entry.kind == STASH:
            return entry.target in rows(where, "rev-list", "--walk-reflogs", "refs/stash", "--")
        if entry.kind == BRANCH:
            words = ("merge-base", "--is-ancestor", entry.target, f"refs/heads/{entry.path}")
            return git.run(where, *words).code == 0
        row = f"{entry.target}\t{os.path.relpath(entry.path, os.path.realpath(where))}"
        if where not in staged:
            listed = rows(where, "ls-files", "--stage", "-z", end="\0")
            parts = (line.partition("\t") for line in listed if line)
            staged[where] = {f"{about.split()[1]}\t{name}" for about, _, name in parts}
        return row in staged[where]

    staged: dict[str, set[str]] = {}
    return [entry for entry in entries if not is_there(entry)]
