"""The agent sessions that hold a ticket, and whether they still run."""

from __future__ import annotations

from typing import NamedTuple

from builder_core.presence import sessions
from builder_core.text import payload
from builder_core.tickets.claims import Ticket


class Owner(NamedTuple):
    harness: str
    session: str
    #: None where builder cannot tell. `cause` then says why.
    live: bool | None
    cause: str | None

    def __str__(self) -> str:
        state = {True: "live", False: "ended", None: f"may be live: {self.cause}"}[self.live]
        return f"{self.harness} session {self.session} ({state})"


def as_field(session: tuple[str, str] | None) -> dict[str, str] | None:
    return {"harness": session[0], "session": session[1]} if session else None


def of(ticket: Ticket) -> list[Owner]:
    """The writer and the session that made the claim. One that can be live comes first."""
    field = payload.table(ticket.fields, "claimed_by")
    claimer = (payload.text(field, "harness"), payload.text(field, "session"))
    named = [each for each in dict.fromkeys([ticket.writer(), claimer]) if each and each[1]]
    known = {(s.harness, s.id): (s.is_live, s.doubt) for s in sessions.known()} if named else {}
    owners = [Owner(*each, *known.get(each, (False, None))) for each in named]
    return sorted(owners, key=lambda owner: owner.live is False)
