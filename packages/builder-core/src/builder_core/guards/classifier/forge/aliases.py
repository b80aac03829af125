"""The aliases that a person has given to gh or glab."""

from __future__ import annotations

import os

from builder_core.guards.classifier import arguments
from builder_core.shell.command import Command


def expansion(command: Command) -> str | None:
    """The shell text that the command stands for, or None if it is no alias."""
    env = {**os.environ, **command.env}
    base = env.get("XDG_CONFIG_HOME") or f"{env.get('HOME', '')}/.config"
    if command.program == "gh":
        path = f"{env.get('GH_CONFIG_DIR') or base + '/gh'}/config.yml"
    else:
        path = f"{env.get('GLAB_CONFIG_DIR') or base + '/glab-cli'}/aliases.yml"
    text = _value(arguments.file_text(command, path, command.cwd) or "", command.words[1])
    if not text:
        return None
    if text.startswith("!"):
        return text[1:]
    words = [arguments.quoted(word) for word in command.words[2:]]
    used = [number for number in range(1, min(len(words), 9) + 1) if f"${number}" in text]
    for number in used:
        for mark in (f'"${number}"', f"${number}"):
            text = text.replace(mark, words[number - 1], 3)
    return " ".join([command.program, text, *words[max(used, default=0) :]])


def _value(text: str, name: str) -> str | None:
    lines = text.split("\n")
    for number, line in enumerate(lines):
        key, found, value = line.strip().partition(": ")
        if not found or key.strip("'\"") != name:
            continue
        value = value.strip()
        if value[:1] in ("|", ">"):
            deeper = " " * (len(line) - len(line.lstrip()) + 1)
            block = []
            for following in lines[number + 1 :]:
                if following and not following.startswith(deeper):
                    break
                block.append(following.strip())
            return ("\n" if value[0] == "|" else " ").join(block).strip()
        if value[:1] == "'":
            return value[1:-1].replace("''", "'")
        return value[1:-1].replace('\\"', '"') if value[:1] == '"' else value
    return None
