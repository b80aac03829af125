"""Save what `builder undo` will overwrite. In a sandbox, only a hook can write to the store."""

from __future__ import annotations

import contextlib

from builder_core.commands import routes
from builder_core.errors import BuilderError
from builder_core.guards.reading import Reading
from builder_core.harness.events import Event
from builder_core.undo import command as undo


def save(event: Event) -> None:
    for command, own in Reading(event.tool, event.cwd).own.items():
        if own.name == "undo" and own.effect.kind == "work" and command.cwd:
            # The command meets the same error, reports it, and overwrites nothing.
            with contextlib.suppress(BuilderError):
                options, _ = routes.parser_for("undo").parse_known_args(command.words[2:])
                undo.save_ahead(options, command.cwd, event.harness, event.session)
