"""Get one line to the person, by the first way that works."""

from __future__ import annotations

import os
import sys
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.system import matchblox, process

_TITLE = "builder"
# The text is an argument, never a part of the script.
_APPLESCRIPT = (
    "on run argv",
    f'display notification (item 1 of argv) with title "{_TITLE}"',
    "end run",
)


class Delivery(NamedTuple):
    #: "matchblox", "harness" or "os". None if no way works.
    via: str | None
    #: Why each way before that one did not work.
    causes: list[str]


def _failure(command: list[str]) -> str | None:
    if not process.which(command[0]):
        return f"{command[0]} is not on PATH"
    try:
        process.output(command, seconds=5)
    except BuilderError:
        return f"{command[0]} failed"
    return None


def _by_matchblox(text: str) -> str | None:
    if not process.together({"": matchblox.has_verb("notify")}, seconds=2)[""]:
        return "matchblox has no notify command here"
    return _failure(["matchblox", "notify", text])


def _by_the_os(text: str) -> str | None:
    if process.which("osascript"):
        script = [word for line in _APPLESCRIPT for word in ("-e", line)]
        return _failure(["osascript", *script, "--", text])
    # A summary is plain text, where a body can be markup.
    return _failure(["notify-send", f"--app-name={_TITLE}", "--", text])


def send(text: str, *, harness_has_a_tool: bool) -> Delivery:
    """The text must not start with a dash. Only the agent can call the harness's tool."""
    first = _by_matchblox(text)
    if first is None:
        return Delivery("matchblox", [])
    if harness_has_a_tool:
        return Delivery("harness", [first])
    last = _by_the_os(text)
    return Delivery(None, [first, last]) if last else Delivery("os", [first])


def send_later(text: str) -> None:
    """Return at once. A process of its own sends the text, and outlives this one."""
    code = (
        "import sys; sys.path.insert(0, sys.argv[1]); "
        f"from {__name__} import send; send(sys.argv[2], harness_has_a_tool=False)"
    )
    source = os.path.abspath(__file__).rsplit(os.sep, __name__.count(".") + 1)[0]
    process.Child([sys.executable, "-I", "-S", "-B", "-c", code, source, text], cwd=os.sep)
