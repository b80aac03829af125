"""Cursor names a project's folder after its path, with a dash for each other character."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice

from builder_core.harness import files


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")


def _matches(folder: str, slug: str) -> Iterator[str]:
    for name in files.names(folder) if os.access(folder, os.R_OK) else ():
        own, path = _slug(name), os.path.join(folder, name)
        if own and f"{slug}-".startswith(f"{own}-") and os.path.isdir(path):
            yield from [path] if own == slug else _matches(path, slug[len(own) + 1 :])


def folder_of(project: str) -> str | None:
    """The name loses characters, so this is None unless just one folder on the disk fits it."""
    try:
        found = list(islice(_matches(os.sep, _slug(project)), 2))
    except OSError:
        return None
    return found[0] if len(found) == 1 else None
