"""Questions to matchblox, a console for agent sessions."""

from __future__ import annotations

from builder_core.system import process
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from builder_core.system.process import Job


class NoRows:
    """Why matchblox gave no rows."""

    def __init__(self, cause: str, *, failed: bool = False) -> None:
        self.cause = cause
        #: It should have answered. Otherwise it is absent, too old or not running.
        self.failed = failed


def has_verb(verb: str) -> Job[bool | None]:
    """None if it gives no help. Ask first: it takes a word that it does not know as an SSH host."""
    result = yield ["matchblox", "--help"]
    if result.code is None or result.code < 0:
        return None
    for line in (result.out + result.err).splitlines():
        # The same word in a description, a sentence or the heading "usage:" is no verb.
        names = line.strip().replace("\t", "  ").partition("  ")[0].removeprefix("usage:")
        words = "".join(c if c.isalnum() or c in "-:" else " " for c in names).split()
        if verb in words and not names.endswith((".", ":")):
            return True
    return False


def rows(verb: str) -> Job[list[dict[str, Any]] | NoRows]:
    """The rows of `matchblox VERB --json`, as a job for `process.together`."""
    if not process.which("matchblox"):
        return NoRows("matchblox is not on PATH")
    is_known = yield from has_verb(verb)
    if is_known is None:
        return NoRows("matchblox gave no answer", failed=True)
    if not is_known:
        return NoRows(f"this matchblox has no {verb} command")
    result = yield ["matchblox", verb, "--json"]
    if result.code == 1 and "not running" in result.err:
        return NoRows("matchblox is not running")
    try:
        found = payload.loads(result.out) if result.code == 0 else None
    except ValueError:
        found = None
    if isinstance(found, list) and all(isinstance(row, dict) for row in found):
        return found
    cause = result.err if result.code is None else "matchblox gave no clear answer"
    return NoRows(cause, failed=True)


def ask(verb: str, seconds: float = 3) -> list[dict[str, Any]] | NoRows:
    """`rows`, for a caller with no other job."""
    return process.together({verb: rows(verb)}, seconds)[verb]
