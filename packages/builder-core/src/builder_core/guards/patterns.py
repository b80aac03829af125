"""Turn what a person types as a destination into the spelling that the classifier uses."""

from __future__ import annotations

from builder_core.errors import BuilderError
from builder_core.guards.classifier.git import config as git_config
from builder_core.guards.classifier.git import remotes
from builder_core.guards.classifier.git.call import Call
from builder_core.guards.classifier.send import PUSHES
from builder_core.shell.command import Command


def remote_place(folder: str, remote: str | None = None) -> str | None:
    """Where a remote is, if that is off this machine. By default, the one that a push uses."""
    config = git_config.from_files(Call(Command(["git"], cwd=folder)))
    places = remotes.push_places(config, remote or remotes.for_push(config, None), folder)
    return next((place for place, is_certain in places if is_certain), None)


def from_typed(kind: str, typed: str, folder: str) -> str:
    typed = typed.strip()
    if typed and kind in (*PUSHES, "forge", "forge-admin", "any"):
        address, mark, ref = typed.partition("#")
        place = remote_place(folder, address) if address else "*"
        if kind in PUSHES and not place and not any(c in address for c in "*/"):
            raise BuilderError(
                f"{address!r} is not a remote of this repository on another machine.",
                f"Write REMOTE#BRANCH. For a branch on any remote, write '*#{ref or address}'.",
                wrong_call=True,
            )
        return (place or address) + mark + ref
    scheme, found, rest = typed.partition("://")
    return rest if kind == "http" and found and scheme.lower() in ("http", "https") else typed
