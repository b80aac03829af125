"""The push of a handback. The guard and the command both take it from here."""

from __future__ import annotations

import shlex

from builder_core.errors import BuilderError
from builder_core.guards.classifier.git import config as git_config
from builder_core.guards.classifier.git import remotes
from builder_core.guards.classifier.git.call import Call
from builder_core.shell.command import Command
from builder_core.system import git
from builder_core.text import masking
from builder_core.text.quoting import printable
from builder_core.tickets.claims import Ticket
from builder_core.tickets.commits import SECONDS, commit_of, is_ancestor

_PUSH_SECONDS = 1800  # a pre-push hook can run the tests
_SHOWN_LINES = 20


def _replaced(ticket: Ticket, remote: str) -> str | None:
    """The remote's commit as last fetched, if the branch does not have it, as after a rebase."""
    theirs = commit_of(ticket.worktree, f"refs/remotes/{remote}/{ticket.branch}")
    is_kept = theirs is None or is_ancestor(ticket.worktree, theirs, f"refs/heads/{ticket.branch}")
    return None if is_kept else theirs


def command(ticket: Ticket, remote: str | None) -> Command | None:
    """None if the repository has no such remote."""
    config = git_config.from_files(Call(Command(["git"], cwd=ticket.worktree)))
    name = remote or remotes.for_push(config, ticket.branch)
    if name.startswith("-") or not config.values(f"remote.{name}.url"):
        return None
    replaced = _replaced(ticket, name)
    lease = [f"--force-with-lease={ticket.branch}:{replaced}"] if replaced else []
    words = ["git", "push", "--set-upstream", *lease, name, ticket.branch]
    return Command(words, cwd=ticket.worktree)


def remote_of(push: Command) -> str:
    return push.words[-2]


def _pull(push: Command) -> str:
    return f"`git pull --rebase {shlex.join(push.words[-2:])}`"


def reasons(ticket: Ticket, push: Command) -> list[str]:
    """A lease alone would overwrite a teammate's commit, once any fetch has seen it."""
    replaced = _replaced(ticket, remote_of(push))
    if replaced is None:
        return []
    walk = ("rev-list", "--walk-reflogs", f"refs/heads/{ticket.branch}", "--")
    earlier = git.run(ticket.worktree, *walk, seconds=SECONDS).out.split()
    asked = "\n".join([replaced, *(f"^{commit}" for commit in earlier), ""])
    if not git.output(ticket.worktree, "rev-list", "-1", "--stdin", stdin=asked, seconds=SECONDS):
        return []
    return [
        f"{remote_of(push)} has commits on {ticket.branch} that this branch never had, up to "
        f"{replaced[:12]}. Take them in with {_pull(push)}."
    ]


def run(ticket: Ticket, push: Command) -> str:
    words = ("-c", "advice.pushUpdateRejected=false", *push.words[1:])
    pushed = git.run(ticket.worktree, *words, seconds=_PUSH_SECONDS, asks=True)
    if pushed.code == 0:
        how = " It replaced the earlier commits, with a lease." * ("--force" in push.words[3])
        return f"Pushed {ticket.branch} to {remote_of(push)}.{how}"
    if any(sign in pushed.err for sign in ("(stale info)", "(fetch first)")):
        raise BuilderError(
            f"Nothing was pushed: {ticket.branch} has changed on {remote_of(push)}.",
            f"Take its commits in with {_pull(push)}. If it was deleted there, run "
            "`git fetch --prune`. Then try again.",
        )
    lines = printable(masking.mask((pushed.out + pushed.err)[-20_000:])).strip().split("\n")
    said = "".join(f"\n  | {line}" for line in lines[-_SHOWN_LINES:])
    raise BuilderError(f"`git push` failed:{said}\n", "Correct that, then try again.")
