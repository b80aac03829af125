"""The state of a reading: what the shell knows, and a command on its way through its wrappers."""

from __future__ import annotations

from builder_core.shell.command import Word
from builder_core.shell.limits import Budget
from builder_core.shell.syntax import Compound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Union

    #: None is a value that is not known.
    Value = Union[str, list[str], Compound, None]


# All state shares one table, so that one journal can undo it. No variable has such a name.
ARGUMENTS = "@"
FOLDER = "!folder"
FOLDER_STACK = "!folders"
PIPEFAIL = "!pipefail"
#: Present once the shell may have left with status 0.
LEFT = "!left"
FUNCTION = "()"
#: With a number, this stands for the folder that `mktemp -d` makes.
TEMPORARY = "/tmp/mktemp-"
_EXPORTED = "+"
_SOURCED = "!sourced"


#: A piece of a string whose value is not known is this mark and one character that numbers it. That
#: survives joining, splitting and `eval`, where the text as typed would be expanded twice.
HOLE = "\0"
_FIRST = 0x10000
_LAST = 0x10FFFF


class Holes:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._marks: dict[str, str] = {}
        self._texts: dict[str, str] = {}

    def mark(self, typed: str) -> str:
        self._budget.copy(typed)
        mark = self._marks.get(typed)
        if mark is None:
            number = chr(min(_FIRST + len(self._marks), _LAST))
            self._texts[number] = self.reveal(typed)
            mark = self._marks[typed] = HOLE + number
        return mark

    def reveal(self, text: str) -> str:
        """The text for a caller: a Word if it has a mark."""
        if HOLE not in text:
            return text
        first, *rest = text.split(HOLE)
        pieces = [first]
        for piece in rest:
            typed = self._texts.get(piece[:1], piece[:1])
            self._budget.copy(typed)
            pieces += [typed, piece[1:]]
        return Word("".join(pieces))


class Scope:
    def __init__(
        self, cwd: str | None, environ: Mapping[str, str], holes: Holes, budget: Budget
    ) -> None:
        self.environ = environ
        self.table: dict[str, Value] = {FOLDER: cwd, FOLDER_STACK: []}
        self._holes = holes
        self._budget = budget
        # A copy of the table for each subshell would take quadratic time.
        self._journal: list[tuple[str, bool, Value]] = []
        self._exported: dict[str, None] = {}
        self._env: dict[str, str] | None = None

    @property
    def cwd(self) -> str | None:
        return self.text(FOLDER)

    def get(self, name: str) -> Value:
        if name in self.table:
            return self.table[name]
        if name == "PWD":
            return self.cwd
        return None if _SOURCED in self.table and name != "HOME" else self.environ.get(name)

    def text(self, name: str) -> str | None:
        value = self.get(name)
        return value if isinstance(value, str) else None

    def set(self, name: str, value: Value) -> None:
        self._journal.append((name, name in self.table, self.table.get(name)))
        self.table[name] = value
        self._touch(name)

    def assign(self, name: str, value: Value) -> None:
        self.set(name, value)
        if name in self.environ and _EXPORTED + name not in self.table:
            self.export(name)

    def export(self, name: str, exported: bool = True) -> None:
        self._exported[name] = None
        self.set(_EXPORTED + name, "yes" if exported else "")

    def env(self) -> dict[str, str]:
        """The variables that the text has exported. Commands share it until one changes."""
        if self._env is None:
            self._budget.spend(len(self._exported))
            self._env = {}
            for name in self._exported:
                flag = self.table.get(_EXPORTED + name, "")
                if flag != "":
                    value = self.text(name) if flag else None
                    self._env[name] = self._holes.mark("$" + name) if value is None else value
        return self._env

    def checkpoint(self) -> int:
        return len(self._journal)

    def undo(self, checkpoint: int) -> dict[str, Value]:
        """Go back, as the end of a subshell does. Return the values that this drops."""
        dropped: dict[str, Value] = {}
        self._budget.spend((len(self._journal) - checkpoint) // 4)
        while len(self._journal) > checkpoint:
            name, present, value = self._journal.pop()
            dropped.setdefault(name, self.table.pop(name))
            if present:
                self.table[name] = value
            self._touch(name)
        return dropped

    def doubt(self, checkpoint: int) -> bool:
        """What changed since then may not have happened. Say whether that loses a known value."""
        lost = False
        for name, value in self.undo(checkpoint).items():
            before = self.get(name)
            if value is None or value != before:
                lost = lost or before is not None
                self.assign(name, None)
        return lost

    def forget_variables(self) -> None:
        """A file that the shell sources can set any of them."""
        self._budget.spend(len(self.table) // 4)
        for name, value in list(self.table.items()):
            if value is not None and name.isidentifier() and name != "IFS":
                self.set(name, None)
        self.set(_SOURCED, None)

    def _touch(self, name: str) -> None:
        if name in self._exported or name.startswith(_EXPORTED):
            self._env = None


def join_folder(cwd: str | None, path: str) -> str | None:
    """Where `cd` goes. Like `cd`, it drops a .. without a look at the disk."""
    if not path.startswith("/"):
        if cwd is None:
            return None
        path = f"{cwd}/{path}"
    # No system has a longer path, and a chain of cd commands must not grow one without end.
    if HOLE in path or "*" in path or len(path) > 1024:
        return None
    names: list[str] = []
    for name in path.split("/"):
        if name == "..":
            del names[-1:]
        elif name and name != ".":
            names.append(name)
    return "/" + "/".join(names)


class Call:
    """One command. It never changes once it is passed on, and its strings hold their marks."""

    def __init__(self) -> None:
        self.words: list[str] = []
        #: Shell text that a new shell runs, with `words` as its $0, $1 and so on.
        self.script: str | None = None
        self.cwd: str | None = None
        self.env: dict[str, str] = {}
        self.stdin: str | None = None
        self.has_input = False
        self.writes: tuple[str, ...] = ()
        self.appends: tuple[str, ...] = ()
        self.reads: tuple[str, ...] = ()
        self.via: tuple[str, ...] = ()
        self.decides = False
        #: It can be a builtin of the shell that reads the text.
        self.same_shell = True
        #: A wrapper changed its variables in a way that `env` does not show.
        self.fresh = False
        self.pipefail = False

    def copy(self) -> Call:
        other = Call.__new__(Call)
        other.__dict__ = self.__dict__.copy()
        return other

    def inner(self, wrapper: str, words: list[str], script: str | None = None) -> Call:
        other = self.copy()
        other.words, other.script = words, script
        other.via = (*self.via, wrapper)
        other.same_shell = False
        return other

    def aside(self) -> Call:
        """The same, where its status does not reach the caller."""
        if not self.decides:
            return self
        other = self.copy()
        other.decides = False
        return other

    def feed(self, text: str | None, reads: tuple[str, ...] = (), has_input: bool = True) -> None:
        self.stdin, self.reads, self.has_input = text, reads, has_input
