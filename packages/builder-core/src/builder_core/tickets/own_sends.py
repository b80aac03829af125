"""What a `builder ticket` command would send, from its options, so that the guard can hold it."""

from __future__ import annotations

from argparse import Namespace

from builder_core.errors import BuilderError
from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Command, Word
from builder_core.system import repository
from builder_core.tickets import claims, names, push, remote_claim
from builder_core.tickets.pull_request import PullRequest
from builder_core.tickets.review import choice, rounds, scope


def of_start(options: Namespace, cwd: str, harness: str) -> list[Send]:
    return remote_claim.sends_of_claim(options.id, options.remote, cwd) if options.remote else []


def of_clean(options: Namespace, cwd: str, harness: str) -> list[Send]:
    repo = repository.find(cwd)
    if repo is None or not (options.merged or options.id):
        return []
    if not options.merged:
        ticket = names.claimed(repo, options.id)
        return remote_claim.sends_of_release(ticket) if ticket else []
    # Which tickets are merged is known only after the fetch.
    return [send for each in claims.every(repo) for send in remote_claim.sends_of_release(each)]


def of_review(options: Namespace, cwd: str, harness: str) -> list[Send]:
    """A dirty tree still counts, as the same call can commit first."""
    try:
        ticket = scope.find(cwd, "HEAD" if isinstance(options.base, Word) else options.base)
        chosen = choice.choose(ticket, harness, options.harness, or_same=options.same_vendor)
        return [chosen.send, *rounds.extra(rounds.of(ticket))]
    except BuilderError:
        return []


def of_handback(options: Namespace, command: Command) -> list[Command]:
    repo = repository.find(command.cwd or "/")
    ticket = claims.of_worktree(repo) if repo and not (options.check or options.no_push) else None
    found = push.command(ticket, options.remote) if ticket else None
    if not (ticket and found and options.pr):
        return [found] if found else []
    said = [*options.evidence, *map(" ".join, options.browser), options.skip_browser or ""]
    return [found, PullRequest(ticket, found, options.title).command("\n".join(said))]
