"""Whether builder, or one part of it, is off, for one repository or everywhere.

Each switch is a file in the person's state, so an upgrade keeps it and a damaged ledger cannot
stop `builder off`.
"""

from __future__ import annotations

import os

from builder_core.system import files, paths, repository

EVERYWHERE = "everywhere"
#: Each part that has its own switch, and what it does while it is on.
PARTS = {
    "guard": "holds sends for your yes, and checks other tool calls",
    "setup": "offers a setup step when a session starts",
    "soul": "gives the agent its habits when a session starts",
    "stop-gate": "asks for proof when a turn changed code",
    "undo": "saves uncommitted work before an agent can destroy it",
}


def _folder(part: str) -> str:
    """The bootstrap script in a team's repository takes any file in `off` as all off."""
    return paths.home("off-parts", part) if part else paths.home("off")


def _switches(part: str) -> dict[str, str]:
    found = {}
    for name in files.names(_folder(part)):
        path = os.path.join(_folder(part), name)
        if "." not in name:  # not a draft, and not a file manager's own file
            found[name if name == EVERYWHERE else files.read(path).rstrip("\n")] = path
    return found


def scope_of(folder: str) -> str:
    """The repository around a folder. Outside one, the only scope is everywhere."""
    found = repository.find(folder)
    return found.id if found else EVERYWHERE


def off_scope(folder: str, part: str = "") -> str | None:
    """The scope that turns builder, or only that part, off in this folder, if there is one."""
    switches = _switches(part)
    if not switches:
        return None
    return next((s for s in (EVERYWHERE, scope_of(folder)) if s in switches), None)


def is_off(part: str, folder: str) -> bool:
    """Whether the part's own switch is off. `off_scope(folder)` tells of the whole."""
    return off_scope(folder, part) is not None


def parts_off(folder: str) -> list[str]:
    return [part for part in PARTS if is_off(part, folder)]


def turn_off(scope: str, part: str = "") -> None:
    import hashlib

    name = scope if scope == EVERYWHERE else hashlib.sha256(os.fsencode(scope)).hexdigest()[:16]
    files.write(os.path.join(_folder(part), name), scope + "\n")


def turn_on(scope: str, part: str = "") -> None:
    path = _switches(part).get(scope)
    if path:
        files.remove(path)
