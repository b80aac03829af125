"""The gate on managed blocks, as the index or a commit has them. It never reads a working file."""

from __future__ import annotations

import os

from builder_core.gates.asking import Git
from builder_core.system import git as base_git
from builder_core.text import payload

LOCK = ".builder/sync.json"
_WITH_BLOCK = ("block", "toml")
_LINK = "120000"
_MAX_LINKS = 8
_SYNC = "run `builder sync`, then `git add`"


def _is_inside(path: str) -> bool:
    return "\0" not in path and os.path.normpath(path).partition("/")[0] not in ("", ".", "..")


def _listing(commit: str | None, paths: list[str]) -> list[str]:
    return [*(["ls-tree", commit] if commit else ["ls-files", "--stage"]), "-z", "--", *paths]


def _texts(git: Git, commit: str | None, listing: str, links: int = _MAX_LINKS) -> dict[str, str]:
    """The text of each listed file. A link has the text of its target."""
    entries = {}
    for row in filter(None, listing.split("\0")):
        about, _, path = row.partition("\t")
        mode, second, third = about.split()
        if mode == _LINK or mode.startswith("100"):
            entries[path] = mode, third if commit else second
    reads = (["cat-file", "blob", id] for _, id in entries.values())
    texts = dict(zip(entries, git.outputs(*reads)))
    for path in [path for path, (mode, _) in entries.items() if mode == _LINK]:
        target = os.path.normpath(os.path.join(os.path.dirname(path), texts.pop(path)))
        if links and _is_inside(target):
            behind = _texts(git, commit, git.output(*_listing(commit, [target])), links - 1)
            texts.update({path: behind[target]} if target in behind else {})
    return texts


def _required(lock: str) -> list[str] | None:
    """The files that must have a block, or None if the lock makes no sense."""
    try:
        listed = payload.decode(os.fsencode(lock)).get("files")
    except ValueError:
        return None
    if not isinstance(listed, dict) or not all(isinstance(v, dict) for v in listed.values()):
        return None
    paths = [path for path, about in listed.items() if about.get("kind") in _WITH_BLOCK]
    return list(map(os.path.normpath, paths)) if all(map(_is_inside, paths)) else None


def _problem(path: str, text: str, is_required: bool) -> str | None:
    from builder_core.text import blocks

    try:
        block = blocks.find(text, path.lower().endswith(".md"))
    except blocks.MalformedError as error:
        return f"{path}: the managed block is malformed: {error}. Restore the markers."
    if block is None:
        return (
            f"{path}: the managed block is missing. To restore it, {_SYNC}."
            if is_required
            else None
        )
    if block.is_edited:
        return (
            f"{path}: the managed block has a hand edit. Move the edit out of the block, "
            f"or into builder.json or its sources. Then {_SYNC}."
        )
    return None


def problems(git: Git, commit: str | None = None) -> list[str]:
    """With no commit, judge the index. A block that is only out of date passes."""
    search = ["grep", "-lzIiE", "--no-color", "--no-recurse-submodules", "--max-depth=0"]
    search += ["-e", "builder:(begin|end)", commit or "--cached", "--"]
    hits, listing = git.outputs(search, _listing(commit, [LOCK]), fine=(0, 1))
    marked = [name.removeprefix(f"{commit}:") for name in hits.split("\0") if name]
    lock = _texts(git, commit, listing).get(LOCK)
    required = _required(lock) if lock else []
    if required is None:
        return [f"{LOCK} is not valid. Restore it from git, or {_SYNC}."]
    paths = list(dict.fromkeys(required + marked))
    texts = _texts(git, commit, git.output(*_listing(commit, paths))) if paths else {}
    found = []
    for path in paths:
        if path in texts:
            found.append(_problem(path, texts[path], path in required))
        elif base_git.run(git.folder, "check-ignore", "--no-index", "--", path).code != 0:
            found.append(f"{path} is missing, and {LOCK} lists it. To restore it, {_SYNC}.")
    return list(filter(None, found))
