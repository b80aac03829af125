"""The credentials in what a command sends: its message and its files, but not its login."""

from __future__ import annotations

import os
import re

from builder_core.guards.classifier.arguments import locate
from builder_core.guards.classifier.send import Send
from builder_core.guards.secrets import findings, pending
from builder_core.guards.secrets.findings import Finding
from builder_core.shell.command import Command, Word

#: The words of any other kind of send are settings, where a key is the login.
_WITH_A_BODY = ("forge", "forge-admin", "http", "message")
_LOGIN_OPTION = re.compile(
    r"-[a-zA-Z]*[Hu]|--(header|(proxy-)?user|cookie|auth|oauth2-bearer|password|[\w-]*(token|key))"
)
_LOGIN_WORD = re.compile(r"\w+://\S*\Z|-H|(authorization|[\w-]{0,40}(key|token)):", re.I)
_COPY_LOGIN = ("-i", "-F", "-e", "--exclude", "--exclude-from", "--config", "--password-file")
_READ = re.compile(r"(?:\$\(|`)\s*(?:cat\s|<)\s*[\"']?([^\s\"'`)]+)")


def _body_words(command: Command) -> list[str]:
    return [
        word
        for before, word in zip(command.words, command.words[1:])
        if not _LOGIN_OPTION.fullmatch(before)
        and not ("=" in word and _LOGIN_OPTION.fullmatch(word.partition("=")[0]))
        and not _LOGIN_WORD.match(word)
    ]


def _copied(command: Command) -> list[str]:
    pairs = zip(command.words, command.words[1:])
    return [word for before, word in pairs if before not in _COPY_LOGIN and word[:1] != "-"]


def scan(command: Command, sends: list[Send], earlier: list[Command]) -> list[Finding]:
    if "secret" in command.words[1:3]:  # to store a secret is the command's whole job
        return []
    kinds = {send.kind for send in sends}
    texts = [text for send in sends for text in send.texts]
    names = _copied(command) if "copy" in kinds else []
    if kinds.intersection(_WITH_A_BODY):
        words = _body_words(command)
        texts += [*words, command.stdin or ""]
        unknown = [word for word in (*words, command.stdin) if isinstance(word, Word)]
        names += [name for word in unknown for name in _READ.findall(word)]
    if kinds.intersection((*_WITH_A_BODY, "copy", "remote")):
        names += command.reads
        is_piped = command.has_input and command.stdin is None and not command.reads
        if is_piped and earlier and earlier[-1].program in ("cat", "head", "tail", "base64"):
            names += earlier[-1].words[1:]
    found = findings.in_text("\n".join(texts), "the text that it sends")
    paths = [locate(command.cwd, name) for name in names]
    fresh = pending.written(earlier)
    for path in dict.fromkeys(filter(None, [*paths, *(p for send in sends for p in send.files)])):
        name = os.path.normpath(path)
        found += findings.in_file(path, name)
        found += findings.in_lines(fresh.get(os.path.realpath(path), ""), name)
    return found
