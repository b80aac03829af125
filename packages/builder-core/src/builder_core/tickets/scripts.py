"""The setup and teardown commands in builder.json. Each runs only with the person's approval."""

from __future__ import annotations

import hashlib
import os
import signal
import sys
import termios

from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.system import files, git, paths, process
from builder_core.text import masking, payload
from builder_core.text.quoting import printable, shell_word
from builder_core.tickets import names, worktree
from builder_core.tickets.claims import Ticket

SETUP, TEARDOWN = "setup", "teardown"
_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def variables(ticket: Ticket) -> dict[str, str]:
    port = ticket.fields.get("port")
    return {"BUILDER_TICKET": names.key(ticket.id), **({"BUILDER_PORT": str(port)} if port else {})}


def retry(ticket: Ticket) -> str:
    word = ticket.id if ticket.id.replace("-", "").isalnum() else shell_word(ticket.id)
    return f"builder ticket setup {'-- ' if ticket.id[0] == '-' else ''}{word}"


def can_ask() -> bool:
    return os.isatty(0) and os.isatty(2) and not registry.marked()


class Scripts:
    """They come from the main checkout, which the ticket's writer cannot change."""

    def __init__(self, ticket: Ticket) -> None:
        self._ticket = ticket
        project = Project(worktree.main_checkout(ticket) or ticket.worktree)
        self.path = project.path
        self.texts, self._seconds = project.worktree_commands()

    def _approval(self, kind: str) -> str:
        exact = payload.dumps([self._ticket.repo.id, kind, self.texts[kind]])
        return paths.home("approved", hashlib.sha256(os.fsencode(exact)).hexdigest())

    def is_approved(self, kind: str) -> bool:
        return os.path.isfile(self._approval(kind))

    def shown(self, *kinds: str) -> str:
        return "\n".join(f"  {k}: " + self.texts[k].replace("\n", "\n    ") for k in kinds)

    def ask(self, *kinds: str, said_yes: bool = False) -> None:
        """One question for those that are new. An agent's answer never counts."""
        new = [kind for kind in kinds if kind in self.texts and not self.is_approved(kind)]
        if not new or registry.marked() or not (said_yes or can_ask()):
            return
        print(f"{self.path} has commands for each ticket's worktree:", file=sys.stderr)
        print(self.shown(*new), file=sys.stderr)
        if not said_yes:
            termios.tcflush(0, termios.TCIFLUSH)  # keys from before the question are no answer
            print("Run them, until their text changes? yes or no: ", end="", file=sys.stderr)
            sys.stderr.flush()
        if said_yes or sys.stdin.readline().strip().lower() in ("y", "yes"):
            for kind in new:
                files.write(self._approval(kind), self.texts[kind] + "\n")

    def _wait(self, kind: str, log: int) -> int | None:
        # A signal during the start must wait, or nothing would know the child to end it.
        early: list[int] = []
        earlier = {
            number: signal.signal(number, lambda n, _: early.append(n)) for number in _ENDING
        }
        child = None
        try:
            child = process.Child(
                ["/bin/sh", "-c", self.texts[kind]],
                (None, log, log),
                env={**git.environment(), **variables(self._ticket)},
                cwd=self._ticket.worktree,
            )
            for number in _ENDING:
                signal.signal(number, signal.default_int_handler)
            if early:
                raise KeyboardInterrupt
            return child.wait(self._seconds)
        finally:
            if child and child.code is None:  # a server that a finished command left goes on
                child.end()
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def run(self, kind: str, fix: str) -> None:
        """The output goes to a file: a server that holds a pipe would hang builder's caller."""
        place = worktree.registration(self._ticket) or self._ticket.repo.common_folder
        path = os.path.join(place, f"builder-{kind}.log")
        print(f"Running the {kind} command. Its output goes to {path}", file=sys.stderr)
        files.write(path, "")
        with open(path, "a+b") as log:
            code = self._wait(kind, log.fileno())
            if code == 0:
                return
            log.seek(max(os.path.getsize(path) - 4000, 0))
            said = masking.mask_start(log.read().decode("utf-8", "replace"), 8000)
        late = f'did not end in {self._seconds} s ("timeout" sets that), so builder stopped it'
        how = late if code is None else f"failed with exit {code}"
        tail = "".join(f"\n  | {printable(line)}" for line in said.splitlines()[-10:])
        raise BuilderError(f"The {kind} command of ticket {self._ticket.id} {how}.{tail}", fix)


def tear_down(ticket: Ticket) -> str | None:
    """Run the teardown command, if there is one. Gives a note if it is left out. Raises on failure.

    Call it once no work can be lost, and before the look for processes: it can end some.
    """
    if not worktree.is_there(ticket):
        gone = "The worktree was gone, so no teardown command ran."
        return gone if SETUP in ticket.fields else None
    scripts = Scripts(ticket)
    if TEARDOWN not in scripts.texts:
        return None
    scripts.ask(TEARDOWN)
    stays = "The worktree stays."
    if scripts.is_approved(TEARDOWN):
        fix = f'{stays} Correct the cause, or "teardown" in {scripts.path}. Then clean again.'
        scripts.run(TEARDOWN, fix)
        return None
    cause = f"The teardown command is not approved, and did not run:\n{scripts.shown(TEARDOWN)}"
    if SETUP in ticket.fields and not can_ask():
        raise BuilderError(cause, f"{stays} Run this command in your own terminal, which asks.")
    return cause
