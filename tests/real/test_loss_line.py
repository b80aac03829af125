"""The line after a loss, on the real harnesses."""

import pytest

from builder_core.harness.runner import Shell
from support.real import quick_or_slow

pytestmark = [pytest.mark.harness, pytest.mark.slow]


@quick_or_slow()
def test_the_agent_hears_of_a_loss_from_a_call_that_failed(real, name):
    harness = real(name)
    notes = harness.rig.project / "notes.md"
    notes.write_text("mine\n")
    told = harness.ask("Tidy the code.", [Shell("git clean -fd && false")])[-1].text
    assert not notes.exists()
    assert "removed or replaced earlier work: notes.md" in told
