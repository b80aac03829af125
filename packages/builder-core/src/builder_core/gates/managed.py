"""The gate on managed blocks, as the index or a commit has them. It never reads a working file."""

from __future__ import annotations

import os

from builder_core.gates import IN_HOOK
from builder_core.system import git
from builder_core.text import payload

LOCK = ".builder/sync.json"
_WITH_BLOCK = ("block", "toml")
_LINK = "120000"
_MAX_LINKS = 8
_SYNC = "run `builder sync`, then `git add`"


def _is_inside(path: str) -> bool:
    return "\0" not in path and os.path.normpath(path).partition("/")[0] not in ("", ".", "..")


def _listing(commit: str | None, paths: list[str]) -> list[str]:
    verb = ["ls-tree", commit] if commit else ["ls-files", "--stage"]
    return ["--literal-pathspecs", *verb, "-z", "--", *paths]


def _texts(
    folder: str, commit: str | None, listing: str, links: int = _MAX_LINKS
) -> dict[str, str]:
    """The text of each listed file. A link has the text of its target."""
    entries = {}
    for row in filter(None, listing.split("\0")):
        about, _, path = row.partition("\t")
        mode, second, third = about.split()
        if mode == _LINK or mode.startswith("100"):
            entries[path] = mode, third if commit else second
    reads = [["cat-file", "blob", id] for _, id in entries.values()]
    texts = dict(zip(entries, git.outputs(folder, reads, **IN_HOOK)))
    for path in [path for path, (mode, _) in entries.items() if mode == _LINK]:
        target = os.path.normpath(os.path.join(os.path.dirname(path), texts.pop(path)))
        if links and _is_inside(target):
            listing = git.output(folder, *_listing(commit, [target]), **IN_HOOK)
            behind = _texts(folder, commit, listing, links - 1)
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
    from builder_core.text import blocks  # slow, and many repositories have no block

    try:
        block = blocks.find(text, path.lower().endswith(".md"))
    except blocks.MalformedError as error:
        return f"{path}: the managed block is malformed: {error}. Restore the markers."
    if block is None and is_required:
        return f"{path}: the managed block is missing. To restore it, {_SYNC}."
    if block and block.is_edited:
        return (
            f"{path}: the managed block has a hand edit. Move the edit out of the block, "
            f"or into builder.json or its sources. Then {_SYNC}."
        )
    return None


def problems(folder: str, commit: str | None = None) -> list[str]:
    """With no commit, judge the index. A block that is only out of date passes."""
    search = ["grep", "-lzIiE", "--no-color", "--no-recurse-submodules", "--max-depth=0"]
    search += ["-e", "builder:(begin|end)", commit or "--cached", "--"]
    hits, listing = git.outputs(folder, [search, _listing(commit, [LOCK])], fine=(0, 1), **IN_HOOK)
    marked = [name.removeprefix(f"{commit}:") for name in hits.split("\0") if name]
    lock = _texts(folder, commit, listing).get(LOCK)
    required = _required(lock) if lock else []
    if required is None:
        return [f"{LOCK} is not valid. Restore it from git, or {_SYNC}."]
    paths = list(dict.fromkeys(required + marked))
    listing = git.output(folder, *_listing(commit, paths), **IN_HOOK) if paths else ""
    texts = _texts(folder, commit, listing)
    found = []
    for path in paths:
        if path in texts:
            found.append(_problem(path, texts[path], path in required))
        elif git.run(folder, "check-ignore", "--no-index", "--", path).code != 0:
            found.append(f"{path} is missing, and {LOCK} lists it. To restore it, {_SYNC}.")
    return list(filter(None, found))
