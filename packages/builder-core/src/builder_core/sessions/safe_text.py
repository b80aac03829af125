"""A transcript's text, made safe to print and to store."""

from __future__ import annotations

import re

from builder_core.text.masking import mask

#: Patterns stay text, so that a call that reads no log compiles none.
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
#: Colours and cursor moves; titles, links and other strings; short escapes; lone controls.
_TERMINAL = (
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
    r"|(?:\x1b[\]PX^_]|[\x90\x9d])[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)?"
    rf"|\x1b[ -/]*[0-~]|{_CONTROL}"
)
#: Each secret that `mask` knows has one of these on its line. A test holds the two together.
_HINTS = (
    *("token", "secret", "pass", "pwd", "credential", "key", "_pat", "-pat", "signature", "auth"),
    *("cookie", "otp", "bearer", "login", "sig=", "code=", "://", "/bot", "glpat-", "xox"),
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "sk-", "sk_", "rk-", "rk_", "npm_", "pypi-", "hf_"),
    *("aiza", "akia", "asia", "eyj", "gocspx-", "_v1_", "shp", "identified"),
)
_OPTION_HINT = r"-(?<!\S-)(?:[a-z]{0,5}u|[apktb]|-user|-creds)|--from-literal"


def plain(text: str) -> str:
    """The text with its lines and tabs, and with nothing that a terminal would obey."""
    if text.isprintable() or not re.search(_CONTROL, text):
        return text
    return re.sub(_TERMINAL, "", text.replace("\r\n", "\n").replace("\r", "\n"))


def _hinted_lines(lower: str) -> list[int]:
    places = [found.start() for found in re.finditer(_OPTION_HINT, lower)]
    for hint in _HINTS:
        place = lower.find(hint)
        while place >= 0:
            places.append(place)
            end = lower.find("\n", place)
            place = lower.find(hint, end) if end >= 0 else -1
    return sorted(places)


def safe(text: str) -> str:
    """Plain and masked. `mask` is slow for a whole history, so it gets only the likely lines."""
    text = plain(text)
    lower = text.lower()
    if len(lower) != len(text) or re.search("private key(?: block)?-----", lower):
        return mask(text)
    pieces, done = [], 0
    for place in _hinted_lines(lower):
        if place >= done:
            start, end = text.rfind("\n", 0, place) + 1, text.find("\n", place)
            end = len(text) if end < 0 else end
            pieces += [text[done:start], mask(text[start:end])]
            done = end
    return "".join(pieces) + text[done:]


def holds_secret(notes: object) -> bool:
    """A provider's notes can quote a transcript. Those are not stored: it reads the log again."""
    if isinstance(notes, str):
        return safe(notes) != plain(notes)
    if isinstance(notes, dict):
        notes = list(notes.values())
    return isinstance(notes, (list, tuple)) and any(map(holds_secret, notes))
