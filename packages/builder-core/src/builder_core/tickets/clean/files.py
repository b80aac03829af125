"""The files that exist only in a ticket's worktree, or in a repository inside it."""

from __future__ import annotations

import os
from collections.abc import Iterator

from builder_core.system import files, repository
from builder_core.tickets.clean.history import Checkout, Loss
from builder_core.undo import caches

_OWN = os.path.join(".builder", "outbox", ".gitignore")
#: Each option overrides a setting that can hide work. A submodule's files get their own pass.
_STATUS = "--porcelain --untracked-files=all --ignored=matching --ignore-submodules=dirty"
_LINK, _SUBMODULE = "120000", "160000"
_OUTBOX = ".builder/outbox/"
_BATCH = 200


def _holds_only_caches(path: str) -> bool:
    if caches.is_folder(path):
        return True
    if os.path.isdir(path) and not os.path.islink(path):
        return all(_holds_only_caches(os.path.join(path, name)) for name in files.names(path))
    return caches.is_file(path) or path.endswith(os.sep + _OWN)


def covers(root: str, name: str) -> bool:
    """Whether a tool makes this file or folder again, so that its removal loses nothing."""
    parts = name.rstrip("/").split("/")
    above = (os.path.join(root, *parts[:length]) for length in range(1, len(parts)))
    return any(map(caches.is_folder, above)) or _holds_only_caches(os.path.join(root, *parts))


def _shown(checkout: Checkout, was_begun: bool) -> Iterator[Loss]:
    """A removal that was killed has deleted tracked files, and a .gitignore can be among them."""
    for row in checkout.rows("status", "--no-renames", *_STATUS.split()):
        state, name = row[:2], row[3:]
        if state in ("!!", "??"):
            if not ((state == "!!" or was_begun) and covers(checkout.root, name)):
                kind = "ignored" if state == "!!" else "untracked"
                yield Loss("record" if name.startswith(_OUTBOX) else kind, name)
        elif state[0] != " ":
            yield Loss("staged", name)
        elif not (was_begun and state == " D"):
            yield Loss("modified", name)


def _hidden(checkout: Checkout) -> Iterator[Loss]:
    """What `git status` never shows: a file that git is told to skip, or an unused submodule's."""
    skipped = {}
    for row in checkout.rows("ls-files", "-v", "--stage"):
        facts, _, name = row.partition("\t")
        tag, mode, blob, _ = facts.split()
        path = os.path.join(checkout.root, name)
        if mode == _SUBMODULE:
            inside = files.names(path)
            if ".git" not in inside:
                yield from (Loss("untracked", f"{name}/{each}") for each in inside)
        elif (tag.islower() or tag == "S") and os.path.lexists(path):
            if mode != _LINK and os.path.isfile(path):
                skipped[name] = blob
            elif not os.path.islink(path) or os.readlink(path) != checkout.ask("show", blob):
                yield Loss("modified", name)
    names = list(skipped)
    for batch in (names[start : start + _BATCH] for start in range(0, len(names), _BATCH)):
        blobs = checkout.ask("hash-object", "--", *batch).split()
        yield from (Loss("modified", n) for n, blob in zip(batch, blobs) if blob != skipped[n])


def _nested(root: str) -> Iterator[Checkout]:
    for folder, below, names in os.walk(root):
        if folder != root and ".git" in (*below, *names):
            found = repository.find(folder)
            if found and found.root == folder and os.path.isfile(f"{found.git_folder}/HEAD"):
                yield Checkout(folder, found.git_folder)
        below[:] = sorted(name for name in below if name != ".git")


def _submodule_stores(git_folder: str) -> Iterator[str]:
    """These go with the registration, and they outlast the submodule's own folder."""
    for folder, below, names in os.walk(os.path.join(git_folder, "modules")):
        if "HEAD" in names and "objects" in below:
            yield folder
            below[:] = [name for name in below if name == "modules"]


def _unpushed(git_folder: str, name: str) -> Iterator[Loss]:
    # The tags that a clone fetched can be on no branch.
    only_here = ("--exclude=refs/tags/*", "--all", "--not", "--remotes")
    log = Checkout(git_folder, git_folder).ask("rev-list", "--oneline", *only_here)
    return (Loss("unpushed", f"{name}: {line}") for line in log.splitlines())


def losses(checkout: Checkout, *, was_begun: bool) -> list[Loss]:
    found: list[Loss] = []
    stores = {
        path: path.rpartition("/modules/")[2] for path in _submodule_stores(checkout.git_folder)
    }
    if os.path.isdir(checkout.root):
        for each in (checkout, *_nested(checkout.root)):
            above = each.root[len(checkout.root) + 1 :]
            own = (*_shown(each, was_begun), *_hidden(each))
            found += [Loss(kind, os.path.join(above, name)) for kind, name in own]
            if above:
                stores[each.git_folder] = above
    elif os.path.exists(os.path.join(checkout.git_folder, "index")):
        staged = checkout.rows("diff-index", "--cached", "--name-only", "HEAD", "--")
        found += [Loss("staged", name) for name in staged]
    return found + [loss for path, name in stores.items() for loss in _unpushed(path, name)]
