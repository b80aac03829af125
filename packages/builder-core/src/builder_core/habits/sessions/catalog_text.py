"""A transcript's text, made safe to print."""

from __future__ import annotations

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
#: Colours and cursor moves; titles, links and other strings; short escapes; lone controls.
_TERMINAL = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
    r"|(?:\x1b[\]PX^_]|[\x90\x9d])[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)?"
    r"|\x1b[ -/]*[0-~]"
    rf"|{_CONTROL.pattern}"
)


def plain(text: str) -> str:
    """The text with its lines and tabs, and with nothing that a terminal would obey."""
    if not _CONTROL.search(text):
        return text
    return _TERMINAL.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
