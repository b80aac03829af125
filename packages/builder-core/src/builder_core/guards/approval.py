"""Turn the person's yes into cover for one held call, or into a narrow rule."""

from __future__ import annotations

import sqlite3

from builder_core.errors import BuilderError
from builder_core.guards import away, policy
from builder_core.ledger import holds, rules, store


class NoSuchHoldError(BuilderError):
    def __init__(self, code: str) -> None:
        super().__init__(
            f"No held call waits for the code {code} here, so nothing is approved.",
            "A code works once, for a day, in the session that showed it. "
            "The agent can run the call again for a new code.",
        )


def any_pending(codes: set[str]) -> bool:
    try:
        with store.reading() as db:
            return any(holds.pending(db, code) for code in codes)
    except store.UnavailableError:  # no yes can be recorded either
        return False


def question_of(hold: holds.Hold) -> tuple[object, ...]:
    """The same for holds that one yes from a terminal can cover, such as each run of a job."""
    repository = hold.about.get("repository")
    return (
        (hold.action, repository) if repository and not hold.about.get("at_prompt") else (hold.id,)
    )


def questions(db: sqlite3.Connection) -> list[holds.Hold]:
    """The newest hold of each question that waits."""
    return list({question_of(hold): hold for hold in holds.waiting(db)}.values())


def _close_alike(db: sqlite3.Connection, hold: holds.Hold) -> None:
    holds.close(db, [each for each in holds.waiting(db) if question_of(each) == question_of(hold)])
    away.answered()


def dismiss(hold: holds.Hold) -> None:
    with store.writing() as db:
        _close_alike(db, hold)


def grant(code: str, *, always: bool, speaker: tuple[str, str] | None) -> str:
    """Say what is now approved. `speaker` is a harness and a session, or None for a terminal."""
    with store.writing() as db:
        hold = holds.pending(db, code)
        if hold is None or speaker not in (None, (hold.harness, hold.session)):
            raise NoSuchHoldError(code)
        wanted = hold.about["rules"] if always else None
        holds.approve(db, hold, spent=bool(wanted), any_session=speaker is None)
        if speaker is None:
            _close_alike(db, hold)
        made = [rules.insert(db, "allow", *rule) for rule in wanted or ()]
    if made:
        return f"Added {'; '.join(dict.fromkeys(map(policy.describe, made)))}."
    once = (
        f"Approved once, for {holds.YES_SECONDS // 60} minutes: {'; '.join(hold.about['summary'])}."
    )
    if speaker is None and hold.about.get("repository"):
        once += " A new session in that repository can use this yes too."
    return once + (" No rule can cover this call." if always else "")
