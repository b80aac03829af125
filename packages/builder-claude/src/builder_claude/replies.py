"""The id and the token counts of a reply's row."""

from __future__ import annotations

import re

from builder_core.harness import table, text
from builder_core.harness.transcripts import Tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_USAGE = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_START = re.compile(
    rb'\{"parentUuid":[^{]*\{(?<="message":\{)(?:"model":"[^"]*",)?"id":"(msg_\w{20,})"'
)
_COUNTS = re.compile(
    rb'"usage":\{"input_tokens":(\d{1,12}),"cache_creation_input_tokens":(\d{1,12}),'
    rb'"cache_read_input_tokens":(\d{1,12}),(?:"cache_creation":\{[^}]*\},)?'
    rb'"output_tokens":(\d{1,12})[,}]'
)


def request_id(row: dict[str, Any]) -> str:
    """The same for each row of one reply, and for its copy in a fork or a side question."""
    name = text(table(row, "message"), "id") or text(row, "uuid") or text(row, "timestamp")
    request = text(row, "requestId")
    if request and name.startswith("msg_") and len(name) >= 24:  # the API's own id
        return name
    # A gateway can give one id to every reply.
    return f"{name} {request or text(row, 'requestRef') or text(row, 'sessionId')}"


def usage(row: dict[str, Any]) -> Tokens | None:
    found = table(table(row, "message"), "usage")
    counts = [found.get(name) or 0 for name in _USAGE]
    is_valid = found and all(type(count) is int and 0 <= count < 10**12 for count in counts)
    return Tokens(*counts) if is_valid else None


def glance(line: bytes, usage_at: int) -> tuple[str, Tokens] | None:
    """Both, from a row in the usual form, in a fifth of the time of a parse. Otherwise None."""
    start, counts = _START.match(line), _COUNTS.match(line, usage_at)
    if not start or not counts:
        return None
    end = line.rfind(b'"requestId":"req_', usage_at)
    # After a crash, the next row can follow a cut one on the same line.
    if end < 0 or line.find(b"{", end) > 0 or line.find(b'{"parentUuid":', 1, usage_at) > 0:
        return None
    fresh, written, read, output = counts.groups()
    return start[1].decode(), Tokens(int(fresh), int(output), int(read), int(written))
