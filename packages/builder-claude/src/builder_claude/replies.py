"""The id and the token counts of a reply's row."""

from __future__ import annotations

import re
from functools import lru_cache

from builder_claude import rows
from builder_core.harness import table, text, times
from builder_core.harness.transcripts import Tokens, Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: In the id of a request to the advisor, after the id of its reply.
ADVISOR = " advisor "
_USAGE = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_START = re.compile(
    rb'\{"parentUuid":[^{]*\{(?<="message":\{)(?:"model":"([^"\\]*)",)?"id":"(msg_\w{20,})"'
    rb'(?(1)|,(?:"type":"message","role":"assistant",)?"model":"([^"\\]*)")'
)
_HOUR = re.compile(rb'"ephemeral_1h_input_tokens":(\d{1,12})[,}]')
_RARE = re.compile(rb'"(?:advisor_message"|speed":"(?!standard)|costUSD")')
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


def _tokens(found: dict[str, Any]) -> Tokens | None:
    counts = [found.get(name) or 0 for name in _USAGE]
    is_valid = found and all(type(count) is int and 0 <= count < 10**12 for count in counts)
    return Tokens(*counts) if is_valid else None


def usage(row: dict[str, Any]) -> Tokens | None:
    return _tokens(table(table(row, "message"), "usage"))


def _steps(row: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    steps = rows.blocks(table(table(row, "message"), "usage").get("iterations"))
    return [step for step in steps if step.get("type") == kind]


def context(row: dict[str, Any]) -> int:
    """The size of the reply's last step, or 0. The reply's own counts add up all its steps."""
    steps = _steps(row, "message")
    return sum(_tokens(steps[-1]) or ()) if steps else 0


@lru_cache(maxsize=64)
def _minute(stamp: str) -> float:
    return times.from_rfc3339(stamp) or 0


def _at(stamp: str) -> float:
    """The start of the minute, for a time in UTC. Many replies share one."""
    return _minute(f"{stamp[:16]}:00Z" if stamp.endswith("Z") else stamp)


def _used(model: str, at: float, found: dict[str, Any]) -> Usage | None:
    tokens, hour = _tokens(found), table(found, "cache_creation").get("ephemeral_1h_input_tokens")
    if tokens is None:
        return None
    hour = min(hour, tokens.cache_write) if type(hour) is int and hour > 0 else 0
    speed = text(found, "speed")
    return Usage(model, at, tokens, hour, tier="" if speed == "standard" else speed)


def requests(row: dict[str, Any]) -> dict[str, Usage]:
    """By id: the reply, and each of its questions to an advisor, which its counts leave out."""
    name, message, at = request_id(row), table(row, "message"), _at(text(row, "timestamp"))
    own, cost = _used(text(message, "model"), at, table(message, "usage")), row.get("costUSD")
    if own is None:
        return {}
    found = {name: own._replace(cost=cost) if type(cost) is float and 0 < cost < 10**6 else own}
    for number, step in enumerate(_steps(row, "advisor_message")):
        if advice := _used(text(step, "model") or text(row, "advisorModel"), at, step):
            found[f"{name}{ADVISOR}{number}"] = advice
    return found


def relayed(row: dict[str, Any]) -> dict[str, Usage]:
    """A subagent's reply in a progress row of its session. Some versions write those."""
    inner = table(table(row, "data"), "message") if row.get("type") == "progress" else {}
    is_reply = inner.get("type") == "assistant"
    is_own = table(inner, "message").get("model") == rows.NO_MODEL
    return requests({"sessionId": row.get("sessionId"), **inner}) if is_reply and not is_own else {}


def skim(line: bytes, usage_at: int) -> tuple[str, Usage] | None:
    """The one request of a row in the usual form, much sooner than a parse. Otherwise None."""
    start, counts = _START.match(line), _COUNTS.match(line, usage_at)
    stamp = line.rfind(b'"timestamp":"', usage_at)
    if not start or not counts or stamp < 0 or _RARE.search(line, usage_at):
        return None
    end = line.rfind(b'"requestId":"req_', usage_at)
    # After a crash, the next row can follow a cut one on the same line.
    if end < 0 or line.find(b"{", end) > 0 or line.find(b'{"parentUuid":', 1, usage_at) > 0:
        return None
    fresh, written, read, output = map(int, counts.groups())
    hour = _HOUR.search(line, usage_at)
    return start[2].decode(), Usage(
        (start[1] or start[3] or b"").decode(errors="replace"),
        _at(line[stamp + 13 : line.find(b'"', stamp + 13)].decode(errors="replace")),
        Tokens(fresh, output, read, written),
        min(int(hour[1]), written) if hour else 0,
    )


def glance(line: bytes, usage_at: int) -> tuple[str, Tokens] | None:
    """The released form of `skim`."""
    seen = skim(line, usage_at)
    return (seen[0], seen[1].tokens) if seen else None
