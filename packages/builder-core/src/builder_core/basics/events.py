"""What a hook hears and what it answers, in the same shape for every harness.

These are plain classes because dataclasses and typing are too slow to import in a hook.
"""

from __future__ import annotations

KINDS = (
    "session-start",
    "subagent-start",
    "prompt",
    "pre-tool",
    "post-tool",
    "stop",
    "session-end",
)


class Event:
    """One call of a hook. A text field is empty when the harness does not give it."""

    def __init__(
        self,
        kind: str,
        *,
        session: str = "",
        subagent: str = "",
        cwd: str = "",
        source: str = "new",
        attended: bool = True,
        repeat_key: str = "",
    ) -> None:
        self.kind = kind
        #: The id of the top-level agent session, also inside a subagent.
        self.session = session
        self.subagent = subagent
        self.cwd = cwd
        #: At session start: "new", "resume" (it has the start text) or "compact" (it lost it).
        self.source = source
        #: False when the harness shows that no person reads the session.
        self.attended = attended
        #: Set where a harness can deliver one event twice. builder answers each key once.
        self.repeat_key = repeat_key


class Verdict:
    """builder's answer. With every field empty, it has no opinion."""

    def __init__(self, *, context: str = "", notice: str = "") -> None:
        #: Text for the agent.
        self.context = context
        #: A line for the person, where the harness can show one.
        self.notice = notice
