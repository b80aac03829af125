"""Whether builder is off, for one repository or everywhere.

Each switch is a file in the person's state, so an upgrade keeps it and a damaged ledger cannot
stop `builder off`.
"""

from __future__ import annotations

import os

from builder_core.system import files, paths, repository

EVERYWHERE = "everywhere"


def _switches() -> dict[str, str]:
    found = {}
    for name in files.names(paths.home("off")):
        path = paths.home("off", name)
        if "." not in name:  # not a draft, and not a file manager's own file
            found[name if name == EVERYWHERE else files.read(path).rstrip("\n")] = path
    return found


def scope_of(folder: str) -> str:
    """The repository around a folder. Outside one, the only scope is everywhere."""
    found = repository.find(folder)
    return found.id if found else EVERYWHERE


def off_scope(folder: str) -> str | None:
    """The scope that turns builder off in this folder, if there is one."""
    switches = _switches()
    if not switches:
        return None
    return next((s for s in (EVERYWHERE, scope_of(folder)) if s in switches), None)


def turn_off(scope: str) -> None:
    import hashlib

    name = scope if scope == EVERYWHERE else hashlib.sha256(os.fsencode(scope)).hexdigest()[:16]
    files.write(paths.home("off", name), scope + "\n")


def turn_on(scope: str) -> None:
    path = _switches().get(scope)
    if path:
        files.remove(path)
