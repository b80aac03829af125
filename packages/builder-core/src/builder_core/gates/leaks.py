"""The gate on a push: no secret goes out without the person's yes."""

from __future__ import annotations

import hashlib

from builder_core.gates import IN_HOOK
from builder_core.guards.secrets import findings, history, yeses
from builder_core.ledger import holds, store
from builder_core.system import git, repository
from builder_core.text.masking import mask


def _way_on(folder: str, home: str | None, told: list[tuple[str, list[str]]]) -> str:
    ids = [id for _, each in told for id in each]
    about = {
        "summary": [mask(line) for line, _ in told],
        "rules": None,
        "folder": folder,
        "findings": [[home, ids]],
    }
    action = hashlib.sha256(repr([home, ids]).encode()).hexdigest()
    try:
        with store.writing() as db:
            code = holds.code_for(db, "git", "", action, about)
    except store.UnavailableError as error:
        return f"builder cannot record a yes. {error.cause} The person can push with --no-verify."
    return f"To push it as it is, the person runs `builder approve {code}` in their own terminal."


def problems(folder: str, remote: str, updates: list[tuple[str, str]]) -> list[str]:
    """Each update is the id that goes out, and the id that the remote has."""
    new = [id for id, _ in updates if id.strip("0")]
    if not new:
        return []
    known = ["--not", f"--remotes={remote}", *(id for _, id in updates if id.strip("0"))]
    found, _ = history.scan(lambda calls: git.outputs(folder, calls, **IN_HOOK), [*new, *known])
    repo = repository.find(folder)
    home = repo.id if repo else None
    told = findings.lines(yeses.still_open(found, home, in_call=True))
    if not told:
        return []
    fix = "Take each secret out of the commit that adds it: a later commit does not hide it."
    lines = [mask(f"{line[0].upper()}{line[1:]}.") for line, _ in told]
    return [*lines, f"{fix} {_way_on(folder, home, told)}"]
