"""Reads and writes of small files."""

from __future__ import annotations

import os


def read(path: str) -> str:
    """The text of a file, without a byte order mark and with plain line ends."""
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        return file.read().lstrip("\ufeff")


def names(folder: str) -> list[str]:
    """The sorted names in a folder. A folder that is not there has none."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def make_private_folder(path: str) -> None:
    """Like `mkdir -p`, but each new level is private. os.makedirs sets only the last one."""
    if not os.path.isdir(path):
        make_private_folder(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)


def write(path: str, text: str, mode: int = 0o600) -> None:
    """Replace a file in one step, so that no reader sees a part of it."""
    make_private_folder(os.path.dirname(path))
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "w", encoding="utf-8", errors="surrogateescape", newline="") as file:
            file.write(text)
        os.chmod(draft, mode)
        os.replace(draft, path)
    except BaseException:
        os.unlink(draft)
        raise


def remove(path: str) -> None:
    """Delete a file if it is there."""
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass
