import json

import pytest

from builder_core.harness.runner import Shell
from builder_core.soul import text
from support.machine import ROOT


def test_the_start_answer_is_nested(machine):
    answer = json.loads(machine.hook("session-start", "claude"))
    assert list(answer) == ["hookSpecificOutput"]
    assert answer["hookSpecificOutput"]["hookEventName"] == "SessionStart"


@pytest.mark.harness
def test_claude_code_accepts_the_manifests(real):
    rig = real("claude", install=False).rig
    for name in ("plugin.json", "marketplace.json"):
        assert "passed" in rig.run("claude", "plugin", "validate", f"{ROOT}/.claude-plugin/{name}")


@pytest.mark.harness
def test_a_plugin_deleted_in_mid_session_blocks_nothing(real):
    claude = real("claude")
    turns = [Shell('rm -r "$HOME/.local/share/builder"'), Shell("touch still-works")]
    assert text.soul() in claude.ask("Clean up.", turns)[0].text
    assert (claude.rig.project / "still-works").exists()
