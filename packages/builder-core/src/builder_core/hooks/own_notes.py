"""Tell a call that is nothing but builder's own notes and reads. It needs no permission prompt."""

from __future__ import annotations

from builder_core.harness.events import Event
from builder_core.shell import literal


def is_all(event: Event) -> bool:
    found = literal.commands(event.tool.command)
    if not found or any(words[0].rpartition("/")[2] != "builder" for words in found):
        return False
    from builder_core.commands import effects
    from builder_core.soul import command

    return all(
        effects.is_note(words) and command.is_builder(program, event.harness, event.cwd)
        for program, *words in found
    )
