"""Which harness reviews a ticket, and the send that this makes."""

from __future__ import annotations

from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.guards.classifier.send import Send
from builder_core.harness import registry, reviewer
from builder_core.harness.reviewer import Reviewer
from builder_core.presence import sessions as presence
from builder_core.system import process
from builder_core.tickets.claims import Ticket

_SAME = "The person allowed a fresh session of the writer's own vendor, as no other is installed."


class Choice(NamedTuple):
    harness: str
    program: str
    reviewer: Reviewer
    #: Why builder cannot tell that the two vendors differ, if it cannot.
    doubt: str | None
    is_same_vendor: bool = False

    @property
    def vendor(self) -> str:
        return f"{self.reviewer.VENDOR or 'not known'} ({self.harness})"

    @property
    def send(self) -> Send:
        if self.is_same_vendor:
            return Send(
                "self-review", self.harness, "the writer's own vendor would be the reviewer"
            )
        owner = self.reviewer.VENDOR or "the vendor that it is set up for"
        return Send("review", self.harness, f"the review shows this worktree's code to {owner}")


def _vendor_of(harness: str, session: str, known: dict[str, Reviewer]) -> str | None:
    """A harness that serves many vendors shows its vendor only by the model that a hook named."""
    if harness in known and known[harness].VENDOR:
        return known[harness].VENDOR
    its = (s.model for s in presence.known() if (s.harness, s.id) == (harness, session))
    model = (next(its, None) or "").lower()
    return next((r.VENDOR for r in known.values() if any(w in model for w in r.MODEL_WORDS)), None)


def choose(ticket: Ticket, caller: str, wanted: str | None, *, or_same: bool = False) -> Choice:
    """`caller` is the harness that runs the command. It is empty in the person's terminal.

    With `or_same`, the writer's vendor reviews if no other is installed.
    """
    known = reviewer.every()
    writer, session = ticket.writer() or (caller, "")
    vendor = _vendor_of(writer, session, known)
    others = [n for n, r in known.items() if n != writer and not (vendor and vendor == r.VENDOR)]
    others.sort(key=lambda name: known[name].VENDOR is None)
    fix = f"Name one of: {', '.join(others)}." if others else "Install another adapter package."
    programs = {name: process.find(registry.adapter(name).PROGRAMS) for name in known}
    if not any(programs[name] for name in others):
        for name, program in programs.items():
            if program and (wanted or name).lower() == name:
                if or_same:
                    return Choice(name, program, known[name], _SAME, is_same_vendor=True)
                raise BuilderError(
                    "No harness of another vendor is on PATH.",
                    f"Ask the person to install one. Or add --same-vendor for a fresh, read-only "
                    f"session of {name}, which needs their yes.",
                )
    if wanted is not None:
        wanted = wanted.lower()
        if wanted not in known:
            raise BuilderError(f"builder has no reviewer for {wanted!r}.", fix, wrong_call=True)
        if wanted not in others:
            cause = f"A review needs another vendor: {wanted} has the same one as the writer."
            raise BuilderError(cause, fix)
        others = [wanted]
    for name in others:
        if program := programs[name]:
            return Choice(name, program, known[name], _doubt(writer, vendor, name, known[name]))
    raise BuilderError(
        f"{wanted} is not on PATH." if wanted else "No harness of another vendor is on PATH.",
        f"Ask the person to install {' or '.join(others)}, and to log in." if others else fix,
    )


def _doubt(writer: str, vendor: str | None, name: str, chosen: Reviewer) -> str | None:
    start = "The vendor can be the writer's own, as"
    if not writer:
        return f"{start} no agent session is known as the writer."
    unknown = [harness for harness, its in ((writer, vendor), (name, chosen.VENDOR)) if not its]
    return f"{start} {' and '.join(unknown)} can run many vendors' models." if unknown else None
