"""Reads and writes of small files."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError


def read(path: str) -> str:
    """The text of a file, without a byte order mark and with plain line ends."""
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        return file.read().lstrip("\ufeff")


def read_exact(path: str) -> str:
    """The text of a file, from which each of its bytes can come back."""
    with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
        return file.read()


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


def replace(path: str, raw: bytes, mode: int, *, draft: str = "", umask: bool = False) -> None:
    """Replace a file in one step, so that no reader sees a part of it.

    `draft` is the path of the unfinished file. With `umask`, the person's umask narrows the mode.
    """
    draft = draft or f"{path}.{os.urandom(4).hex()}.tmp"
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode if umask else 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(raw)
        if not umask:
            os.chmod(draft, mode)
        os.replace(draft, path)
    except BaseException:
        remove(draft)
        raise


def write(path: str, text: str, mode: int = 0o600) -> None:
    """Replace one of builder's own files, and make its folder."""
    make_private_folder(os.path.dirname(path))
    replace(path, text.encode("utf-8", "surrogateescape"), mode)


def remove(path: str) -> None:
    """Delete a file if it is there."""
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def make_ignored_folder(path: str) -> None:
    """One of builder's folders in a project. A clone could point it elsewhere with a link."""
    if os.path.realpath(path) != path:
        raise BuilderError(f"A link is in the path {path}.", "Remove the link, then try again.")
    if not os.path.exists(ignore := os.path.join(path, ".gitignore")):
        write(ignore, "*\n")
