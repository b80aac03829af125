"""An agent restores a save from inside Codex's sandbox, where the store is read-only."""

import sys

import pytest

from builder_core.harness.runner import Shell

pytestmark = pytest.mark.harness

SAVE = """
import os
from builder_core.undo.model import Wanted
from builder_core.undo.save import make
make(os.getcwd(), Wanted([os.path.abspath("notes")]))
"""


def test_undo_and_its_undo_work_in_the_sandbox(real):
    harness = real("codex")
    rig = harness.rig
    notes = rig.project / "notes"
    notes.write_text("mine")
    rig.run(sys.executable, "-c", SAVE)
    notes.write_text("later")
    (builder,) = rig.home.glob(".local/share/builder/plugins/codex/bin/builder")
    probe = "test -w ~/.local/share/builder/undo; echo $? > sandboxed"
    calls = [probe, f"{builder} undo", "cat notes >> seen", f"{builder} undo"]
    told = harness.ask("Get my notes back.", [*map(Shell, calls)])[-1].text
    assert (rig.project / "sandboxed").read_text() == "1\n"
    assert ((rig.project / "seen").read_text(), notes.read_text()) == ("mine", "later"), told
