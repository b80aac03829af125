"""The commands and the files that a call names, and whether a permission's pattern has one."""

from __future__ import annotations

import glob
import os
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import islice

from builder_core.guards.classifier.git.call import Call
from builder_core.guards.reading import Reading, writes_of
from builder_core.shell.command import Command

_READERS = frozenset(
    """
    . base64 bat cat cut diff head hexdump less more nl od sort source strings tac tail uniq xxd
    """.split()  # noqa: SIM905
)
#: The first operand of these is a pattern or a program, unless an option gives that.
_FILTERS = frozenset(("awk", "egrep", "fgrep", "grep", "jq", "rg", "sed", "yq"))
_MAX_MATCHES = 1000


def commands(call: Reading) -> set[str]:
    """The whole text, and each command in it: as typed, by its name alone, and in its wrappers."""
    found = {call.script.strip()} if call.script else set()
    for each in (each for each in call.commands if each.words):
        plain = [each.program, *each.words[1:]]
        forms = [each.words, *([*each.via[n:], *plain] for n in range(len(each.via) + 1))]
        if each.program == "git":  # with no option before the verb
            git = Call(each)
            forms.append(["git", git.verb, *git.arguments])
        found.update(map(" ".join, forms))
    return found


def has_command(pattern: str, texts: Iterable[str]) -> bool:
    """A star stands for any text. After a last space, it can also stand for no argument."""
    bare = " ".join(pattern.replace('"', "").replace("'", "").split())
    forms = {pattern, bare, bare.removesuffix(" *")}
    globs = [form.replace("[", "[[]").replace("?", "[?]") for form in forms]
    return any(fnmatchcase(text, each) for text in texts for each in globs)


def _read_by(command: Command) -> list[str]:
    names = [word for word in command.words[1:] if not word.startswith("-")]
    if command.program in _FILTERS:
        return names[1:]
    if command.program == "cp":
        return names[:-1]
    return names if command.program in _READERS else []


def read(call: Reading) -> Iterator[str]:
    if call.tool.reads:
        yield os.path.join(call.cwd, call.tool.reads)
    for each in call.commands:
        for name in (*each.reads, *_read_by(each)):
            yield os.path.join(each.cwd or call.cwd, name)


def edited(call: Reading) -> Iterator[str]:
    """git's writes name a whole folder, and no file."""
    yield from (os.path.join(call.cwd, name) for name in call.edits)
    for each in call.commands:
        plain = Command([], cwd=each.cwd, writes=each.writes) if each.program == "git" else each
        yield from (write.path for write in writes_of([plain]))


def places(paths: Iterable[str]) -> set[str]:
    """Each path, each file that it matches as a glob, and the file behind each link."""
    named = {path for path in paths if "\0" not in path}
    named |= {found for path in named for found in islice(glob.iglob(path), _MAX_MATCHES)}
    return {*map(os.path.normpath, named), *map(os.path.realpath, named)}


def _starts(parts: list[str], names: list[str]) -> bool:
    ends = {0}
    for part in parts:
        if part == "**":
            ends = set(range(min(ends), len(names) + 1)) if ends else ends
        else:
            ends = {n + 1 for n in ends if n < len(names) and fnmatchcase(names[n], part)}
    return bool(ends)


def has_path(pattern: str, paths: Collection[str], root: str) -> bool:
    """As in .gitignore, in any letter case. `~/` starts at the home folder, and `//` at the top."""
    top, rest = root, pattern.removeprefix("./").removesuffix("/**").rstrip("/")
    if pattern.startswith("~/"):
        top, rest = os.path.expanduser("~"), rest[1:]
    elif pattern.startswith("//"):
        top = "/"
    elif "/" not in rest:
        rest = f"**/{rest}"
    parts = [part for part in rest.lower().split("/") if part]
    tops = {top, os.path.realpath(top)}
    inside = (os.path.relpath(path, each).lower().split("/") for path in paths for each in tops)
    return any(_starts(parts, names) for names in inside if names[0] != "..")
