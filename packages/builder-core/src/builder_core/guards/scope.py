"""How much a yes or a narrow rule covers, for a send in a shell command."""

from __future__ import annotations

import os

from builder_core.guards.classifier.send import BY_ARGUMENTS, PUSHES, Send
from builder_core.guards.concern import Concern
from builder_core.shell.command import Command
from builder_core.system import repository
from builder_core.text import masking, payload

_MAX_ARGUMENTS = 200


def _is_known(command: Command) -> bool:
    return all(type(word) is str for word in command.words)


def _action(send: Send, command: Command, text: str) -> str:
    """All that must stay the same between a hold and the call that its yes lets through."""
    found = repository.find(command.cwd) if command.cwd else None
    bodies = [
        (info.st_size, info.st_mtime_ns)
        for info in map(os.stat, filter(os.path.isfile, send.files))
    ]
    what: object = [command.words, command.stdin, command.cwd]
    if not send.exact or not _is_known(command):
        what = text
    elif send.kind in PUSHES:  # other spellings are the same push; another source or force is not
        words = (
            command.words[command.words.index("push") :]
            if "push" in command.words
            else command.words
        )
        what = sorted(word for word in words if ":" in word or word.startswith("--force-"))
    return payload.dumps([what, bodies, found and found.branch()])


def concern_of(send: Send, command: Command, text: str) -> Concern:
    concern = Concern(send, _action(send, command, text), command.cwd)
    if send.kind in BY_ARGUMENTS:
        typed = " ".join(
            [*(f"{name}={value}" for name, value in command.env.items()), *command.words[1:]]
        )
        concern.arguments = typed[:10_000]
        is_plain = len(typed) <= _MAX_ARGUMENTS and typed.isprintable() and _is_known(command)
        whole = f"{command.program} {typed}"
        concern.can_be_a_rule = (
            is_plain and not command.has_input and masking.mask_command(whole) == whole
        )
    return concern
