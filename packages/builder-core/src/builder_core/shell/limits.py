"""The bounds that keep the reader's time and memory linear in the size of its text."""

from __future__ import annotations

from builder_core.errors import BuilderError

MAX_SIZE = 2 * 1024 * 1024
MAX_DEPTH = 100
MAX_COMMANDS = 5_000
#: Words, quotes, escapes and expansions. Text in single quotes or a literal here-document is one.
MAX_PIECES = 50_000


class UnreadableError(BuilderError):
    """The reader cannot say what the text runs."""


class ShellSyntaxError(UnreadableError):
    def __init__(self, what: str, text: str, place: int) -> None:
        line = text.count("\n", 0, place) + 1
        column = place - text.rfind("\n", 0, place)
        super().__init__(
            f"The command cannot be parsed: {what} at line {line}, column {column}.",
            "Correct its syntax.",
        )


def too_large() -> UnreadableError:
    return UnreadableError("The command is over 2 MB.", "Put the long text in a file.")


def too_deep() -> UnreadableError:
    return UnreadableError(
        f"The command is over {MAX_DEPTH} levels deep.", "Split it into simpler commands."
    )


def _too_many(what: str) -> UnreadableError:
    return UnreadableError(f"The command has over {what}.", "Split it, or put it in a file.")


def check_commands(count: int) -> None:
    if count > MAX_COMMANDS:
        raise _too_many(f"{MAX_COMMANDS:,} commands")


class Budget:
    """Variables, functions and eval let a short text stand for a huge one, so all work is paid for.

    A step is about the work of one word.
    """

    def __init__(self, size: int) -> None:
        self._steps = 200_000 + size // 2
        self._pieces = self._commands = 0
        self.depth = 0

    def count_piece(self) -> None:
        self._pieces += 1
        if self._pieces > MAX_PIECES:
            raise _too_many(f"{MAX_PIECES:,} words, quotes and expansions")

    def count_command(self) -> None:
        self._commands += 1
        check_commands(self._commands)

    def spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise UnreadableError(
                "The command expands to far more than its own size.",
                "Split it into simpler commands.",
            )

    def copy(self, text: str) -> None:
        self.spend(1 + len(text) // 16)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep()

    def ascend(self) -> None:
        self.depth -= 1
