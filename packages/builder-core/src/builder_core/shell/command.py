"""One program that a piece of shell text runs."""

from __future__ import annotations

#: In `via`: the command runs only if the unknown word before it is empty, or is a wrapper.
AFTER_UNKNOWN = "unknown word"


class Word(str):
    """A word whose value is not fully known. Its text keeps each expansion as it was typed."""


class Command:
    def __init__(
        self,
        words: list[str],
        *,
        cwd: str | None,
        env: dict[str, str] | None = None,
        stdin: str | None = None,
        has_input: bool = False,
        writes: tuple[str, ...] = (),
        reads: tuple[str, ...] = (),
        via: tuple[str, ...] = (),
        decides_status: bool = False,
        appends: tuple[str, ...] = (),
    ) -> None:
        #: The program and its arguments, with no quotes and no wrapper. Empty for a bare redirect.
        self.words = words
        #: The absolute folder that it runs in. None after a `cd` to a place that is not known.
        self.cwd = cwd
        #: The variables that the text sets for it: by prefix, `env` or an earlier `export`.
        self.env = env or {}
        #: Its input where the text shows it: a here-document, a here-string or a pipe from echo.
        self.stdin = stdin
        #: A pipe, a redirect or a here-document feeds it.
        self.has_input = has_input
        #: The targets of its output and input redirects.
        self.writes = writes
        self.reads = reads
        #: Those of `writes` that keep what the file holds.
        self.appends = appends
        #: The wrappers around it, outermost first, such as ("sudo", "uv run").
        self.via = via
        #: If the whole text exits with 0, this command ran to its end and exited with 0.
        self.decides_status = decides_status

    @property
    def program(self) -> str:
        """The program's name, with no folder. Under WSL, git.exe is git."""
        return self.words[0].rpartition("/")[2].removesuffix(".exe") if self.words else ""
