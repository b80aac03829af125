"""Questions to matchblox, a console for agent sessions."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.basics.spawn import Job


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
