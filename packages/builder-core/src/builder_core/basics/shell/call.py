"""A command on its way through its wrappers."""

from __future__ import annotations


class Call:
    """It is never changed once it is passed on. Its strings still hold their marks."""

    def __init__(self) -> None:
        self.words: list[str] = []
        #: Shell text that a new shell runs, with `words` as its $0, $1 and so on.
        self.script: str | None = None
        self.cwd: str | None = None
        self.env: dict[str, str] = {}
        self.stdin: str | None = None
        self.has_input = False
        self.writes: tuple[str, ...] = ()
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
