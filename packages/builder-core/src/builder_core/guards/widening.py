"""Calls with which an agent would widen what it may do."""

from __future__ import annotations

import os

from builder_core.guards.reading import BUILDER
from builder_core.shell.command import Command
from builder_core.system import paths

_ONLY_READ = frozenset(
    """
    [ awk basename bat cat cd cmp diff dirname du echo file grep head jq less ls md5sum printf
    readlink realpath rg sha256sum shasum stat strings tail test tree wc xxd
    """.split()  # noqa: SIM905
)
#: These read, unless they have one of the words.
_READ_UNLESS = {"find": ("-delete", "-fprint"), "sed": ("-i", "--in-place"), "sort": ("-o",)}
_RUN_CODE = ("python", "node", "ruby", "perl", "bun", "deno", "php", "sqlite3")
_TAKE_FOLDERS = ("rm", "mv", "trash")


def _guarded() -> set[str]:
    """The state, the installed plugins, and the file that says which Python runs the guard."""
    places = (paths.home(), paths.data(), paths.cache("python"))
    return {*places, *map(os.path.realpath, places)}


def of_paths(names: list[str], cwd: str | None) -> str | None:
    guarded = _guarded() if names else ()
    for name in names:
        if len(name) < 4096 and "\0" not in name and (cwd or os.path.isabs(name)):
            path = os.path.realpath(os.path.join(cwd or "/", os.path.expanduser(name)))
            if any(paths.is_within(path, place) for place in guarded):
                return f"it changes builder's own file {path}"
    return None


def _only_reads(command: Command) -> bool:
    program, words = command.program, command.words[1:]
    if program in _READ_UNLESS:
        return not any(word.startswith(_READ_UNLESS[program]) for word in words)
    return program in _ONLY_READ or program in BUILDER or "-readonly" in words


class Watch:
    """Looks at each command of one call."""

    def __init__(self) -> None:
        #: Most calls only read, so the first command that can write finds these.
        self._guarded: set[str] = set()

    def _is_guarded(self, word: str, command: Command) -> bool:
        if not command.cwd and not word.startswith("/"):
            return False
        path = os.path.normpath(os.path.join(command.cwd or "/", word))
        is_target = command.program == "mv" and word == command.words[-1]
        if command.program in _TAKE_FOLDERS and not is_target:
            folder = path.removesuffix("/*")
            if any(paths.is_within(place, folder) for place in self._guarded):
                return True
        return any(paths.is_within(path, place) for place in self._guarded)

    def _changes_state(self, command: Command) -> bool:
        if not command.words or _only_reads(command):
            return False
        self._guarded = self._guarded or _guarded()
        words = command.words[1:]
        if command.program.startswith(_RUN_CODE):
            code, home = " ".join([*words, command.stdin or ""]), os.path.expanduser("~") + os.sep
            mentions = ("BUILDER_HOME", *(place.removeprefix(home) for place in self._guarded))
            if any(mention in code for mention in mentions):
                return True
        if command.program == "cp" and not any(w.startswith(("-t", "--target")) for w in words):
            words = words[-1:]
        return any(self._is_guarded(word.rpartition("=")[2], command) for word in words if word)

    def of(self, command: Command) -> str | None:
        words = command.words[1:]
        removes = {"uninstall", "remove", "disable"}.intersection(words)
        if words[:1] == ["plugin"] and removes and "builder" in (w.split("@")[0] for w in words):
            return "it removes builder from a harness"
        if self._changes_state(command):
            return "it changes builder's own files"
        return of_paths([name for name in command.writes if name != "/dev/null"], command.cwd)
