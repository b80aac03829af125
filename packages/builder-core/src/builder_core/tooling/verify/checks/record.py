"""Decisions and proof are remembered, and unproved work gets one nudge."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager

from builder_core.tooling.verify.checks.expect import expect
from builder_core.tooling.verify.rig import Harness, Rig
from builder_core.tooling.verify.script import Say, Shell

CHECK = "test -s price.py"
_NUDGE = "it has no fresh proof"


@contextmanager
def on_a_branch(rig: Rig, name: str) -> Iterator[None]:
    """A line of work with one named check. Afterwards, the project is as it was."""
    rig.run("git", "switch", "--quiet", "--create", name)
    (rig.project / "builder.json").write_text(json.dumps({"checks": {"test": CHECK}}), "utf-8")
    try:
        yield
    finally:
        rig.run("git", "clean", "--quiet", "--force")
        rig.run("git", "switch", "--quiet", "main")


def remembered(harness: Harness) -> None:
    """A decision and a proof return on another harness and after compaction"""
    other, rig = harness.peer(), harness.rig
    decide = Shell("{builder} decide 'Store whole cents' --why 'floats round badly'")
    with on_a_branch(rig, "remembered"):
        harness.ask(
            "Add prices.", [Shell("echo 'A = 1' > price.py"), decide, Shell("{builder} prove")]
        )
        changed = set(rig.run("git", "status", "--porcelain", "--untracked-files=all").split())
        expect(
            changed == {"??", "builder.json", "price.py"}, f"git status shows {sorted(changed)}."
        )
        requests = {"the other harness": other.ask("Go on.")[0], "compaction": harness.compact()}
        for where, request in requests.items():
            recalled = '"Store whole cents" because "floats round badly"' in request.text
            expect(recalled, f"The decision is not in the start text of {where}.")
            expect(
                "Proof: proved" in request.text, f"The proof is not in the start text of {where}."
            )


def one_nudge(harness: Harness) -> None:
    """Unproved work gets one nudge; a question and a checked change get none"""
    edit = Shell("echo 'A = 2' >> price.py")
    with on_a_branch(harness.rig, "nudged"):
        requests = harness.ask("Change the price.", [edit, Say("All done."), Say("It is done.")])
        expect(len(requests) == 3, f"The turn took {len(requests)} requests, not 3.")
        expect(_NUDGE in requests[-1].text, "The agent did not get the nudge.")
        asked = harness.ask("What is the price?", [Shell("cat price.py")], resume=True)
        expect(len(asked) == 2, "A question got a nudge.")
        checked = harness.ask("Change it again.", [edit, Shell(CHECK)])
        expect(len(checked) == 3, "A direct run of the check did not count as proof.")


CHECKS = (remembered, one_nudge)
