"""The push of a handback. The guard and the command both take it from here."""

from __future__ import annotations

from builder_core.guards.classifier.git import config as git_config
from builder_core.guards.classifier.git import remotes
from builder_core.guards.classifier.git.call import Call
from builder_core.shell.command import Command
from builder_core.tickets.claims import Ticket


def command(ticket: Ticket, remote: str | None) -> Command | None:
    """None if the repository has no such remote."""
    config = git_config.from_files(Call(Command(["git"], cwd=ticket.worktree)))
    name = remote or remotes.for_push(config, ticket.branch)
    if name.startswith("-") or not config.values(f"remote.{name}.url"):
        return None
    return Command(["git", "push", "--set-upstream", name, ticket.branch], cwd=ticket.worktree)
