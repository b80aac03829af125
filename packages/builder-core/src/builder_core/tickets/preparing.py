"""`builder ticket setup`: make a ticket's worktree ready to run. A start does the same."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from typing import NamedTuple

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.tickets import claims, gaps, included, names, scripts, worktree
from builder_core.tickets.claims import Ticket
from builder_core.tickets.scripts import SETUP, TEARDOWN, Scripts
from builder_core.tickets.written import Written
from builder_core.undo import caches

BEGUN, DONE, WAITS = "begun", "done", "not approved"


class Prepared(NamedTuple):
    copied: list[str]
    #: None where builder.json has no setup command.
    setup: str | None
    notes: list[str]

    def lines(self) -> list[str]:
        copied = [f"Copied: {included.listed(self.copied)}"] if self.copied else []
        return [*copied, *(["Setup: done"] if self.setup == DONE else []), *self.notes]


def _files(root: str, name: str) -> Iterator[str]:
    path = os.path.join(root, name)
    if os.path.islink(path) or not os.path.isdir(path):
        yield name
    elif not caches.is_folder(path) and not os.path.lexists(os.path.join(path, ".git")):
        for inner in os.listdir(path):
            yield from _files(root, f"{name}/{inner}")


def _ignored_files(root: str) -> set[str]:
    return {each for name in included.ignored(root) for each in _files(root, name.rstrip("/"))}


def _note(ticket: Ticket, state: str) -> None:
    """A setup takes minutes, in which another command can change the claim."""
    claims.find(ticket.worktree).save(setup=state)


def _set_up(ticket: Ticket, commands: Scripts) -> None:
    written, root = Written(ticket), ticket.worktree
    work = {name for name in _ignored_files(root) if not written.covers(name)}
    _note(ticket, BEGUN)
    try:
        commands.run(
            SETUP,
            f"The ticket is open, and its worktree {root} stays. "
            f"Correct the cause, then run `{scripts.retry(ticket)}`.",
        )
    finally:
        if ticket.writer() is None:  # else a new file can be the writer's
            written.add(_ignored_files(root) - work)
    _note(ticket, DONE)


def prepare(ticket: Ticket, *, again: bool = False, said_yes: bool = False) -> Prepared:
    copied, notes = included.copy(ticket)
    commands, state = Scripts(ticket), None
    commands.ask(SETUP, TEARDOWN, said_yes=said_yes)
    if SETUP in commands.texts:
        state = DONE
        is_due = again or ticket.fields.get(SETUP) != DONE
        if is_due and commands.is_approved(SETUP):
            _set_up(ticket, commands)
        elif is_due:
            state = WAITS
            notes.append(
                f"The setup command is not approved, and did not run:\n{commands.shown(SETUP)}\n"
                f"To approve it, the person runs `{scripts.retry(ticket)}` in their own terminal."
            )
    return Prepared(copied, state, notes + gaps.notes(ticket))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="default: this worktree's ticket")
    parser.add_argument(
        "--yes", action="store_true", help="approve the commands, in your own terminal"
    )
    output.add_json(parser)


def run(options: argparse.Namespace) -> int:
    cwd = os.getcwd()
    ticket = options.id and names.claimed(claims.repository_at(cwd), options.id)
    ticket = ticket or claims.find(cwd, options.id)
    if not worktree.is_there(ticket):
        cause = f"The worktree {ticket.worktree} is gone."
        raise BuilderError(cause, "`builder ticket start` with `--take-over` brings it back.")
    claims.need_git_write(ticket.repo, "ticket setup")
    done = prepare(ticket, again=True, said_yes=options.yes)
    text = "\n".join(done.lines()) or "There is no file to copy, and no setup command."
    output.report(options, {"id": ticket.id, **done._asdict()}, text)
    return 1 if done.setup == WAITS else 0
