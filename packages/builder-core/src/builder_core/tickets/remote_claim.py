"""A claim for a team: a ref on a git remote, which only one machine can create.

The guard and the commands both take the sends from here.
"""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.guards.classifier import classify
from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Command, Word
from builder_core.system import git
from builder_core.text import masking, payload
from builder_core.text.quoting import one_line, shell_word
from builder_core.tickets import names
from builder_core.tickets.claims import Ticket

_PUSH = ("push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no")
_SECONDS = 120
#: What git says when the ref is there, and when another push makes it at the same moment.
_TAKEN = ("[rejected]", "failed to update ref", "cannot lock ref", "already exists")


class RefusedError(BuilderError):
    """The push came to an end, and the remote does not hold this claim."""


def _ref(id: str) -> str:
    return f"refs/builder/claims/{names.key(id)}"


def remote_of(ticket: Ticket) -> str:
    return payload.text(ticket.fields, "remote")


def is_known(folder: str, remote: str) -> bool:
    return not remote.startswith("-") and remote in git.run(folder, "remote").out.splitlines()


def sends_of_claim(id: str, remote: str, cwd: str) -> list[Send]:
    # The commit is not made yet, and no destination depends on it.
    spec = f"{'0' * 40}:{_ref(id)}"
    words = ["git", *_PUSH, remote, Word(spec) if isinstance(id, Word) else spec]
    return classify.of_command(Command(words, cwd=cwd))


def _release_words(ticket: Ticket) -> list[str]:
    """The lease keeps a claim that another machine has made since."""
    ref, token = _ref(ticket.id), payload.text(ticket.fields, "remote_commit")
    return [*_PUSH, f"--force-with-lease={ref}:{token}", remote_of(ticket), f":{ref}"]


def _can_release(ticket: Ticket) -> bool:
    return bool(remote_of(ticket)) and is_known(ticket.repo.id, remote_of(ticket))


def sends_of_release(ticket: Ticket) -> list[Send]:
    if not _can_release(ticket):
        return []
    return classify.of_command(Command(["git", *_release_words(ticket)], cwd=ticket.repo.id))


def token(folder: str, id: str) -> str:
    """A commit with no files and no parent. It is unique, so no push of it is a fast-forward."""
    tree = git.output(folder, "mktree").strip()
    message = f"claim: {id}\n\n{os.urandom(16).hex()}"
    return git.output(folder, "commit-tree", "--no-gpg-sign", "-m", message, tree).strip()


def _said(text: str) -> str:
    return one_line(masking.mask_start(text, 2000)).rstrip(".")


def take(ticket: Ticket) -> None:
    remote, ref = remote_of(ticket), _ref(ticket.id)
    spec = f"{payload.text(ticket.fields, 'remote_commit')}:{ref}"
    result = git.run(ticket.repo.root, *_PUSH, remote, spec, seconds=_SECONDS, asks=True)
    if result.code == 0:
        return
    if any(sign in result.out for sign in _TAKEN):
        raise RefusedError(
            f"Ticket {ticket.id} is already claimed on {remote}, from another clone.",
            "Take another ticket. If its owner has left it, the person can free it with "
            f"`git push {shell_word(remote)} :{ref}`.",
        )
    raise (BuilderError if result.code is None else RefusedError)(
        f"The claim did not reach {remote}: {_said(result.err + result.out)}.",
        "Check the network and your right to push, then run this command again.",
    )


def release(ticket: Ticket) -> None:
    if not _can_release(ticket):
        return
    result = git.run(ticket.repo.id, *_release_words(ticket), seconds=_SECONDS, asks=True)
    if result.code != 0 and "(stale info)" not in result.out:  # stale: it is gone, or another's
        raise BuilderError(
            f"The worktree and the branch are gone, but {remote_of(ticket)} still holds the "
            f"claim: {_said(result.err + result.out)}.",
            "Check the network and your right to push, then run this command again.",
        )
