"""Hold a send whose text has a word from the person's deny-list, even under a rule."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from builder_core.guards import concern, denylist
from builder_core.guards.classifier.send import Send
from builder_core.guards.concern import Concern
from builder_core.shell.command import Command

_MAX_FILE_BYTES = 2_000_000


def _check(texts: Iterator[tuple[str, str]], action: str, folder: str | None) -> list[Concern]:
    """`texts` gives a place and its text. It is read only if there is a list."""
    path = denylist.locate()
    words = denylist.load(path) if path else None
    place = next((place for place, text in texts if words.lines(text)), None) if words else None
    if place is None:
        return []
    why = f"a word from the person's deny-list is in {place}"
    return [concern.of_kind(concern.DENY_LIST, why, action, folder)]


def _command_texts(command: Command, sends: list[Send], script: str) -> Iterator[tuple[str, str]]:
    yield "the command", "\n".join([*command.words[1:], command.stdin or ""])
    yield "the text that it sends", "\n".join(text for send in sends for text in send.texts)
    is_push = any(send.kind in ("push", "force-push") for send in sends)
    named = [os.path.join(command.cwd or "/", name) for name in command.reads]
    is_unknown = any(type(word) is not str for word in (*command.words, command.stdin or ""))
    if is_unknown or (command.has_input and command.stdin is None):  # such as "$(cat notes.md)"
        words = dict.fromkeys(re.findall(r"[\w./-]{1,255}\.\w{1,9}", script[:20_000]))
        named += [os.path.join(command.cwd or "/", word) for word in words]
    sent = dict.fromkeys([*named, *(name for send in sends for name in send.files)])
    for path in sent:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                yield path, file.read(_MAX_FILE_BYTES).decode("utf-8", "replace")
    if sent or is_unknown or (is_push and "commit" in script):
        # The same call can write the file, the commit or the variable that goes out.
        yield "the command", script
    if is_push:
        from builder_core.guards.classifier.git import verbs as git

        yield "a commit message that it pushes", git.outgoing_messages(command)


def of_command(command: Command, sends: list[Send], script: str) -> list[Concern]:
    return _check(_command_texts(command, sends, script), script, command.cwd)


def _strings(value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield "the tool's arguments", value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def of_arguments(arguments: object, action: str, folder: str) -> list[Concern]:
    return _check(_strings(arguments), action, folder)
