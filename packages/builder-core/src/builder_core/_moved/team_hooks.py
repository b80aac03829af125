"""The runner of a team's hook, which took a command in place of a Script."""

from __future__ import annotations

from builder_core.harness.events import Event, Verdict
from builder_core.harness.surface import Hooks
from builder_core.sync.hook_script import Script, payload_of, verdict


def run(event: Event, form: Hooks, root: str, name: str, command: str, seconds: int) -> Verdict:
    """Run a command with builder's own payload."""
    return verdict(event, form, root, Script(name, command, seconds), [payload_of(event, root)])
