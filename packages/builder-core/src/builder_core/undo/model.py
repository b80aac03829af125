"""What a caller wants saved, and what a save holds. Plain classes: the prompt hook loads them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

FILE, LINK, FOLDER, STAGED, STASH, BRANCH = "file", "link", "folder", "staged", "stash", "branch"
#: Why a save was made: a turn started, a call was about to run, or a restore was.
TURN, CALL, UNDO = "turn", "call", "undo"


class _Value:
    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


class Ref(_Value):
    """A STASH (`stash@{0}`) or a BRANCH (`topic`). With no `repository`, it is the save's root."""

    def __init__(self, kind: str, name: str, commit: str, repository: str = "") -> None:
        self.kind, self.name, self.commit, self.repository = kind, name, commit, repository


class Staged(_Value):
    """An absolute path's content in the index: git's id of it, and git's mode, such as 0o100644."""

    def __init__(self, path: str, oid: str, mode: int = 0o100644, repository: str = "") -> None:
        self.path, self.oid, self.mode, self.repository = path, oid, mode, repository


class Wanted:
    """`paths` are absolute. A folder is saved with all that is in it, and a link as a link.

    The walk leaves out each folder below those paths that has a name in `without`.
    """

    def __init__(
        self,
        paths: Iterable[str] = (),
        refs: Iterable[Ref] = (),
        staged: Iterable[Staged] = (),
        without: Iterable[str] = (),
    ) -> None:
        self.paths, self.refs, self.staged = list(paths), list(refs), list(staged)
        self.without = frozenset(without)

    def __bool__(self) -> bool:
        return bool(self.paths or self.refs or self.staged)


class Entry(_Value):
    def __init__(
        self,
        kind: str,
        path: str,
        mode: int = 0,
        size: int = 0,
        blob: str = "",
        target: str = "",
        repository: str = "",
    ) -> None:
        self.kind = kind
        #: Absolute, with no link above it. For a STASH or a BRANCH, its name.
        self.path = path
        #: The permission bits. For STAGED, git's mode.
        self.mode = mode
        self.size = size
        #: The content, for `blobs.read`. For a STASH or a BRANCH, a pack for `history.unpack`.
        self.blob = blob
        #: A link's text, a ref's commit, or git's id of staged content.
        self.target = target
        #: The worktree of a STASH, a BRANCH or STAGED.
        self.repository = repository


class Save:
    def __init__(
        self,
        id: str,
        time: float,
        root: str,
        harness: str,
        session: str,
        command: str,
        reason: str,
        entries: list[Entry],
        skipped: list[str],
    ) -> None:
        self.id, self.time, self.root = id, time, root
        self.harness, self.session, self.command, self.reason = harness, session, command, reason
        #: A folder comes before what is in it.
        self.entries = entries
        #: The paths that a turn's save left out, because of a limit or an error.
        self.skipped = skipped
