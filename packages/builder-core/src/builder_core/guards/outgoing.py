"""The concerns of a send: how much a yes for it covers, and a listed word or a secret in it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from builder_core.guards import concern, denylist
from builder_core.guards.classifier.send import BY_ARGUMENTS, PUSHES, Send
from builder_core.guards.concern import Concern
from builder_core.guards.secrets import bodies, findings, pushes, yeses
from builder_core.guards.secrets.findings import Finding
from builder_core.shell.command import Command
from builder_core.system import repository
from builder_core.system.repository import repository_of
from builder_core.text import masking, payload

_MAX_FILE_BYTES = 2_000_000


_MAX_ARGUMENTS = 200


def _is_known(command: Command) -> bool:
    return all(type(word) is str for word in command.words)


def _folder(command: Command) -> str | None:
    """The folder whose repository sends. Git's own options can name another than the shell's."""
    if command.program != "git":
        return command.cwd
    from builder_core.guards.classifier.git.call import Call

    call = Call(command)
    return call.git_folder or call.folder


def _action(send: Send, command: Command, text: str, folder: str | None) -> str:
    """All that must stay the same between a hold and the call that its yes lets through."""
    found = repository.find(folder) if folder else None
    stamps = [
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
    return payload.dumps([what, stamps, found and found.branch()])


def concern_of(send: Send, command: Command, text: str) -> Concern:
    folder = _folder(command)
    concern = Concern(send, _action(send, command, text, folder), folder)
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


def _check(texts: Iterator[tuple[str, str]], action: str, folder: str | None) -> list[Concern]:
    """`texts` gives a place and its text. It is read only if there is a list."""
    path = denylist.locate()
    words = denylist.load(path) if path else None
    place = next((place for place, text in texts if words.lines(text)), None) if words else None
    if place is None:
        return []
    why = f"a word from the person's deny-list is in {place}"
    return [concern.of_kind(concern.DENY_LIST, why, action, folder)]


def _command_texts(
    command: Command, sends: list[Send], script: str, messages: str
) -> Iterator[tuple[str, str]]:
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
    yield "a commit message that it pushes", messages


def _secrets(found: list[Finding], folder: str | None) -> list[Concern]:
    concerns = []
    for why, ids in findings.lines(yeses.still_open(found, repository_of(folder))):
        concerns.append(concern.of_kind(concern.SECRET, why, " ".join(ids), folder))
        concerns[-1].findings = ids
    return concerns


def of_command(
    command: Command, sends: list[Send], script: str, earlier: list[Command] | None = None
) -> list[Concern]:
    """`earlier` has the commands before this one in the call."""
    carried = pushes.Carried(command, sends, earlier or [])
    leaks = carried.findings + bodies.scan(command, sends, earlier or [])
    found = _secrets(leaks, _folder(command))
    if carried.problem:
        why = f"builder could not scan what it pushes. {carried.problem}"
        found.append(concern.of_kind(concern.UNREAD, why, script, command.cwd))
    texts = _command_texts(command, sends, script, carried.messages)
    return found + _check(texts, script, command.cwd)


def _strings(value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield "the tool's arguments", value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def of_arguments(arguments: object, action: str, folder: str) -> list[Concern]:
    found = [each for place, text in _strings(arguments) for each in findings.in_text(text, place)]
    return _secrets(found, folder) + _check(_strings(arguments), action, folder)
