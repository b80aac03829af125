"""Read what a command's arguments name: paths, files, and options that are cut short."""

from __future__ import annotations

import os

from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options

STDIN = ("-", "/dev/stdin")
_MAX_BYTES = 200_000


def locate(folder: str | None, path: str) -> str | None:
    """An absolute path, or None if the folder or the path is not known."""
    if isinstance(path, Word) or "\0" in path:
        return None
    if path.startswith("~/"):
        path = os.path.expanduser(path)
    if os.path.isabs(path):
        return path
    return os.path.join(folder, path) if folder else None


def body_files(command: Command, names: list[str]) -> tuple[str, ...]:
    """The absolute paths of the named files. `-` stands for a file that is redirected in."""
    given = [name for name in names if name and name not in STDIN]
    given += command.reads if any(name in STDIN for name in names) else ()
    paths = (locate(command.cwd, name) for name in given)
    return tuple(dict.fromkeys(path for path in paths if path))


def file_text(command: Command, name: str, folder: str | None) -> str | None:
    """The text of a small regular file, or of the input for `-`. None if it is not known."""
    if name in STDIN:
        if command.stdin is not None or not command.reads:
            return command.stdin
        name, folder = command.reads[-1], command.cwd
    path = locate(folder, name)
    try:
        if not path or not os.path.isfile(path) or os.path.getsize(path) > _MAX_BYTES:
            return None
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return None


def is_on(options: Options, name: str, short: str = "") -> bool:
    """The last of `--name` and `--no-name` decides."""
    given = [n for n, _ in options.pairs if n in (name, short, "--no-" + name[2:])]
    return bool(given) and given[-1] in (name, short)


def quoted(word: str) -> str:
    """Shell text for one word. A value that is not known stays so."""
    return '"$unknown"' if isinstance(word, Word) else "'" + word.replace("'", "'\\''") + "'"
