"""What a call would really lose. This asks git and the disk, and changes neither."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.system import repository
from builder_core.system.paths import is_within
from builder_core.text.quoting import quoted
from builder_core.undo import caches, only_here
from builder_core.undo.aims import Aims
from builder_core.undo.commands import disk
from builder_core.undo.model import Staged, Wanted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from builder_core.shell.command import Command


class Losses:
    def __init__(self) -> None:
        #: What to save, by root. The project stands for each worktree that is in it or that goes.
        self.wanted: dict[str, Wanted] = {}
        #: What no save can keep, in plain words.
        self.unsavable: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.wanted or self.unsavable)


def aims_of(commands: Sequence[Command], project: str) -> Aims:
    aims, before = Aims(project), None
    for command in commands:
        try:
            disk.note(aims, command, before)
            if command.program == "git":
                from builder_core.undo.commands import git

                git.note(aims, command)
        except (BuilderError, OSError, ValueError):
            aims.unknown.add(command.cwd or project)
        if command.via[-1:] != ("find -exec",):
            before = command
    return aims


def _history(folder: str) -> str | None:
    from builder_core.undo import asking

    # The tags that a clone fetched can be on no branch.
    words = ("rev-list", "--count", "--exclude=refs/tags/*", "--all", "--not", "--remotes")
    try:
        count = int(asking.ask(folder, "--git-dir=.", "--work-tree=.", *words))
    except BuilderError:
        return f"the history in {quoted(folder)}, which git cannot read"
    commits = "1 commit" if count == 1 else f"{count:,} commits"
    return f"{commits} that no remote has, in {quoted(folder)}" if count else None


def _staged(root: str, paths: set[str]) -> list[Staged]:
    from builder_core.undo import asking

    found = []
    for row in asking.rows(root, "ls-files", "-z", "--stage"):
        facts, _, name = row.partition("\t")
        if (path := os.path.join(root, name)) in paths:
            mode, oid, _ = facts.split()
            found.append(Staged(path, oid, int(mode, 8), root))
    return found


def _uncommitted(root: str) -> tuple[list[str], set[str]]:
    """The changed and untracked files, the ignored ones in no ignored folder, and those staged."""
    from builder_core.undo import asking

    states = {os.path.join(root, n): s for n, s in asking.status(root, others=True).items()}
    found = [
        path
        for path, state in states.items()
        if (os.path.islink(path) or os.path.isfile(path))
        and not (state in ("??", "!!") and only_here.is_cached(path, root))
        and not (state == "!!" and caches.is_output_file(path))
    ]
    return found, {path for path, state in states.items() if asking.has_own_staged(state)}


def _fitting(guessed: list[str], sure: list[str]) -> list[str]:
    """A guess never holds a call, so it takes the smallest files, in half of the room."""
    from builder_core.undo import limits

    most = limits.read()
    sizes = {path: os.lstat(path).st_size for path in filter(os.path.lexists, (*guessed, *sure))}
    room = most.save // 2 - sum(sizes.pop(path, 0) for path in sure)
    found = []
    for path in sorted(sizes, key=sizes.__getitem__)[: max(most.files // 2 - len(sure), 0)]:
        room -= sizes[path]
        if (
            room >= 0
            and sizes[path] <= most.file
            and (os.access(path, os.R_OK) or os.path.islink(path))
        ):
            found.append(path)
    return found


class _Count:
    def __init__(self, aims: Aims) -> None:
        self.aims, self.losses = aims, Losses()

    def wanted(self, root: str) -> Wanted:
        project = self.aims.project
        goes = any(is_within(root, path) for path in self.aims.paths)
        key = project if goes or is_within(root, project) else root
        return self.losses.wanted.setdefault(key, Wanted())

    def files(self) -> None:
        aims, unsavable = self.aims, self.losses.unsavable
        home = os.path.realpath(os.path.expanduser("~"))
        if aims.takes_home or any(is_within(home, path) for path in aims.paths):
            unsavable.append(f"the home folder, {quoted(home)}")
            return
        search = only_here.Search(aims.project)
        try:
            search.add(list(aims.paths))
        except only_here.TooManyError as error:
            unsavable.append(f"more than {only_here.MAX_FILES:,} files, from {quoted(str(error))}")
        for root, paths in search.files.items():
            self.wanted(root).paths += paths
        # To restore the target of a move would else overwrite the only copy of its source.
        replaced = aims.moved.keys() & set().union(*search.files.values())
        sources = only_here.Search(aims.project)
        sources.add([aims.moved[path] for path in replaced if os.path.isfile(aims.moved[path])])
        for root, paths in sources.files.items():
            wanted = self.wanted(root)
            wanted.paths += _fitting(list(paths), wanted.paths)
        for folder in sorted(search.histories):
            if not caches.is_temporary(folder, aims.project) and (history := _history(folder)):
                unsavable.append(history)

    def in_git(self) -> None:
        for root, paths in self.aims.tracked.items():
            self.wanted(root).paths += paths
        for root, paths in self.aims.staged.items():
            self.wanted(root).staged += _staged(root, paths)
        for root, gone in self.aims.refs.items():
            from builder_core.undo.commands import refs

            self.wanted(root).refs += refs.only_here(root, gone)

    def guesses(self) -> None:
        places = {place: repository.find(place) for place in self.aims.unknown}
        project, home = self.aims.project, os.path.realpath(os.path.expanduser("~"))
        for place in (place for place, found in places.items() if not found):
            if not is_within(home, place) and not caches.is_temporary(place, project):
                from builder_core.undo import turn

                wanted = self.wanted(project)
                try:
                    wanted.paths += _fitting(turn.small(place)[0], wanted.paths)
                except (BuilderError, OSError):
                    continue
        for root in {found.root for found in places.values() if found}:
            try:
                paths, staged = _uncommitted(root)
                wanted = self.wanted(root)
                wanted.paths += _fitting(paths, wanted.paths)
                wanted.staged += _staged(root, staged) if staged else []
            except (BuilderError, OSError):  # a guess never holds a call
                continue


def of(commands: Sequence[Command], cwd: str | None = None) -> Losses:
    """`cwd` is the session's folder. By default, it is that of the first command."""
    start = cwd or next((command.cwd for command in commands if command.cwd), "/")
    count = _Count(aims_of(commands, repository.project_root(start)))
    count.files()
    count.in_git()
    count.guesses()
    losses = count.losses
    for wanted in losses.wanted.values():
        wanted.paths = sorted(set(wanted.paths))
    losses.wanted = {root: wanted for root, wanted in losses.wanted.items() if wanted}
    return losses
