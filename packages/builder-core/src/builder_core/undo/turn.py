"""The save at the start of a turn, against what no reader of commands can foresee."""

from __future__ import annotations

import os
import stat
import time

from builder_core.harness.events import Event
from builder_core.ledger import outbox
from builder_core.system import cache, git, paths, repository
from builder_core.undo import caches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from builder_core.record.tree import Tree

GROUP = "undo-turns"
_SECONDS = 3
_SMALL_BYTES = 256_000
#: An ignored folder with more names than this is a tool's. The other figure bounds the search.
_FOLDER_NAMES, _ALL_NAMES = 100, 2000
_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def small(top: str) -> tuple[list[str], int]:
    """The small files at or below a path, and how many names it took to find them."""
    found, queue = [], [top]
    for path in queue:
        try:
            status = os.lstat(path)
            if not stat.S_ISDIR(status.st_mode):
                is_small = status.st_size <= _SMALL_BYTES and not caches.is_file(path)
                found += [path] if is_small and not caches.is_output_file(path) else []
            elif not caches.is_output_folder(path) and not caches.is_folder(path):
                names = os.listdir(path)
                if len(queue) + len(names) > _FOLDER_NAMES:
                    return [], len(queue)
                queue += [] if ".git" in names else [os.path.join(path, name) for name in names]
        except OSError:  # it is gone, or closed to this user
            continue
    return found, len(queue)


def _ignored(root: str) -> Iterator[str]:
    """A repository of dotfiles ignores the whole home folder, which is not its work."""
    if root == os.path.realpath(os.path.expanduser("~")):
        return
    names = git.output(root, *_IGNORED, seconds=_SECONDS).split("\0")[:-1]
    room = _ALL_NAMES
    for name in sorted(names, key=lambda name: (name.count("/"), name)):
        found, cost = small(os.path.join(root, name.rstrip("/")))
        yield from found
        room -= cost
        if room <= 0:
            return


def _changed(tree: Tree) -> Iterator[str]:
    root, is_cache = tree.repo.root, {"": False}

    def in_cache(folder: str) -> bool:
        if folder not in is_cache:
            above = in_cache(os.path.dirname(folder))
            is_cache[folder] = above or caches.is_folder(os.path.join(root, folder))
        return is_cache[folder]

    for name, entry in tree.dirty.items():
        path = os.path.join(root, name)
        if entry.startswith("160000"):  # a submodule, or a repository in a folder of this one
            if inner := repository.find(path):
                yield from _work(type(tree)(inner, _SECONDS, whole=False))
        elif entry and (
            tree.committed[name] or not (caches.is_file(path) or in_cache(os.path.dirname(name)))
        ):
            yield path


def _work(tree: Tree) -> Iterable[str]:
    return [*_changed(tree), *_ignored(tree.repo.root)]


def begin(event: Event, tree: Tree | None) -> None:
    """`tree` is None outside a repository, where only the time is noted."""
    cache.save(GROUP, event.session_key(), state := {"began": time.time(), "save": ""})
    # To restore an old copy of the ledger would bring back rules that the person removed.
    places = (paths.home(), paths.cache(), paths.data(), outbox.folder(event.cwd))
    own = tuple(os.path.realpath(place) + os.sep for place in places)
    wanted = [path for path in _work(tree) if not path.startswith(own)] if tree else []
    if tree and wanted:
        from builder_core.undo import model, save

        about = {"harness": event.harness, "session": event.session, "reason": model.TURN}
        made = save.make(tree.repo.root, model.Wanted(wanted), **about)
        cache.save(GROUP, event.session_key(), {**state, "save": made.id}, keep=None)
