"""Copy and replace whole folders."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from builder_core.system import files


def _contents(folder: str, without: Collection[str] = ()) -> Iterator[tuple[Path, bytes, bool]]:
    for path in sorted(Path(folder).rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and "__pycache__" not in name.parts and name.parts[0] not in without:
            yield name, path.read_bytes(), os.access(path, os.X_OK)


def copy(source: str, target: str, without: Collection[str] = ()) -> None:
    """Copy files and run bits, but not the top-level names in `without`. The copy is writable."""
    for name, content, runs in _contents(source, without):
        path = Path(target, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o755 if runs else 0o644)


def replace(target: str, fill: Callable[[str], None]) -> None:
    """Fill a draft, then swap it in. A target with the same content stays as it is."""
    files.make_private_folder(os.path.dirname(target))
    work = tempfile.mkdtemp(prefix=".draft-", dir=os.path.dirname(target))
    try:
        draft = os.path.join(work, "new")
        fill(draft)
        if list(_contents(draft)) != list(_contents(target)):
            if os.path.lexists(target):
                os.rename(target, os.path.join(work, "old"))
            os.rename(draft, target)
    finally:
        shutil.rmtree(work)
