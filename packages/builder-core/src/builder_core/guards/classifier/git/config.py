"""Git's settings as one command sees them."""

from __future__ import annotations

import os

from builder_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from builder_core.guards.classifier.git.call import Call

#: With one of these, the command reads other files than a git that builder starts.
_CHOOSE_FILES = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")
_MAX_FILES = 50
_MAX_BYTES = 1_000_000
_ESCAPES = {"n": "\n", "t": "\t", "b": "\b", "\n": ""}


def canonical(key: str) -> str:
    """Only the middle part of a key, such as a remote's name, has letter case."""
    section, _, rest = key.partition(".")
    middle, dot, name = rest.rpartition(".")
    return f"{section.lower()}.{middle}{dot}{name.lower()}"


def is_true(value: str | None) -> bool:
    return value is not None and value.lower() not in ("", "0", "false", "no", "off")


class Config:
    def __init__(self, entries: list[tuple[str, str]], *, is_certain: bool = True) -> None:
        self.table: dict[str, list[str]] = {}
        for key, value in entries:
            self.table.setdefault(key, []).append(value)
        #: False when it holds a conditional include, which may not apply.
        self.is_certain = is_certain

    def values(self, key: str) -> list[str]:
        return self.table.get(key, [])

    def value(self, key: str) -> str | None:
        found = self.values(key)
        return found[-1] if found else None

    def named(self, section: str, name: str) -> list[tuple[str, str]]:
        """The middle part and the value of each `section.*.name`."""
        start, end = f"{section}.", f".{name}"
        return [
            (key[len(start) : -len(end)], value)
            for key, values in self.table.items()
            if key.startswith(start) and key.endswith(end)
            for value in values
        ]


def from_git(call: Call) -> Config:
    """Exact, at the price of a process."""
    is_plain = not any(name in call.command.env for name in _CHOOSE_FILES) and not any(
        key.startswith("include") for key, _ in call.settings
    )
    listing = call.ask("config", "--list", "-z") if is_plain else None
    if listing is None:
        return from_files(call)
    rows = (row.partition("\n") for row in listing.split("\0") if row)
    # The command's own settings never reach a process: some of them name a program to run.
    return Config([(key, value if has else "true") for key, has, value in rows] + call.settings)


def from_files(call: Call) -> Config:
    """With no process. It follows each include, whatever its condition."""
    env = {**os.environ, **call.command.env}
    reader = _Reader(env.get("HOME", ""))
    for path in _paths(call, env):
        reader.read(path)
    for key, value in call.settings:
        reader.add(key, value, call.folder or "/")
    return Config(reader.entries, is_certain=reader.is_certain)


def _paths(call: Call, env: dict[str, str]) -> Iterator[str]:
    if not is_true(env.get("GIT_CONFIG_NOSYSTEM")):
        if "GIT_CONFIG_SYSTEM" in env:
            yield env["GIT_CONFIG_SYSTEM"]
        else:
            yield from (f"{top}/etc/gitconfig" for top in ("", "/usr/local", "/opt/homebrew"))
    if "GIT_CONFIG_GLOBAL" in env:
        yield os.path.join(call.folder or "/", env["GIT_CONFIG_GLOBAL"])
    elif home := env.get("HOME"):
        yield os.path.join(env.get("XDG_CONFIG_HOME") or f"{home}/.config", "git/config")
        yield os.path.join(home, ".gitconfig")
    found = call.repository()
    if found:
        yield os.path.join(found.common_folder, "config")
        yield os.path.join(found.git_folder, "config.worktree")


class _Reader:
    def __init__(self, home: str) -> None:
        self.home = home
        self.entries: list[tuple[str, str]] = []
        self.is_certain = True
        self.files_left = _MAX_FILES

    def read(self, path: str) -> None:
        self.files_left -= 1
        try:
            if self.files_left < 0 or not os.path.isfile(path):
                return
            text = files.read(path) if os.path.getsize(path) <= _MAX_BYTES else ""
        except OSError:
            return
        for key, value in parse(text):
            self.add(key, value, os.path.dirname(path))

    def add(self, key: str, value: str, folder: str) -> None:
        self.entries.append((key, value))
        if key.startswith(("include.", "includeif.")) and key.endswith(".path"):
            self.is_certain &= key == "include.path"
            self.read(os.path.join(folder, self.home + value[1:] if value[:2] == "~/" else value))


def parse(text: str) -> Iterator[tuple[str, str]]:
    section = ""
    lines = iter(text.split("\n"))
    for line in lines:
        line = line.lstrip()
        if line.startswith("["):
            head, quote, rest = line[1:].partition('"')
            if quote and "]" not in head:
                middle, _, line = rest.partition('"]')
                section = head.strip().lower() + "." + middle.replace('\\"', '"')
            else:
                head, _, line = line[1:].partition("]")
                section = head.lower()
        name, equals, value = line.partition("=")
        name = name.strip()
        if name[:1].isalpha():
            yield f"{section}.{name.lower()}", _value(value, lines) if equals else "true"


def _value(line: str, lines: Iterator[str]) -> str:
    kept: list[str] = []
    is_quoted = False
    letters = iter(line)
    while letter := next(letters, ""):
        if letter == "\\":
            escaped = next(letters, "\n")
            kept.append(_ESCAPES.get(escaped, escaped))
            if escaped == "\n":
                letters = iter(next(lines, ""))
        elif letter == '"':
            is_quoted = not is_quoted
        elif letter in "#;" and not is_quoted:
            break
        else:
            kept.append(letter)
    return "".join(kept).strip()
