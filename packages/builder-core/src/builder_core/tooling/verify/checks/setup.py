"""A setup answer reaches the one ledger that all harnesses share."""

from __future__ import annotations

import sqlite3
from contextlib import closing

from builder_core.tooling.verify.checks.expect import expect
from builder_core.tooling.verify.rig import Harness
from builder_core.tooling.verify.script import Shell

# Tool output is JSON text in some requests, so the checks look for plain words.
_NEXT = Shell("{builder} next")


def answer_reaches_the_ledger(harness: Harness) -> None:
    """An answer reaches the ledger, also from inside a sandbox"""
    last = harness.ask("No signing, please.", [Shell("{builder} answer signing never")])[-1]
    expect("Setup step" not in harness.model.requests[0].text, "An unattended run got a step.")
    expect("Recorded signing: never" in last.text, "The agent could not run `builder answer`.")
    used_outbox = "It waits in" in last.text
    expect(used_outbox == harness.runner.SANDBOXED, "The sandbox is not as builder expects.")
    rig = harness.rig
    expect(not list(rig.project.glob(".builder/outbox/*.json")), "No hook emptied the outbox.")
    with closing(sqlite3.connect(rig.home / ".config/builder/ledger.db")) as db:
        stored = db.execute("SELECT 1 FROM records WHERE topic = 'signing'").fetchall()
    expect(len(stored) == 1, f"The ledger holds the answer {len(stored)} times.")
    expect(not rig.run("git", "status", "--porcelain"), "git status shows a file of builder's.")


def answered_once_for_all(harness: Harness) -> None:
    """A step answered here is not offered on another harness"""
    other = harness.peer()
    before = other.ask("What is next?", [_NEXT])[-1]
    expect("Setup step superpowers" in before.text, "The other harness did not offer the step.")
    harness.ask("Not that one.", [Shell("{builder} answer superpowers never")])
    after = other.ask("What is next?", [_NEXT])[-1]
    expect("Setup step gstack" in after.text, "The other harness offered the step again.")


CHECKS = (answer_reaches_the_ledger, answered_once_for_all)
