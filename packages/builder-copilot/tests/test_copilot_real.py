"""The real binary."""

import json
import time

import pytest

from builder_core.errors import BuilderError
from builder_core.harness.runner import Say, Shell
from builder_core.plugin.verify import checks
from builder_core.plugin.verify.checks import push
from builder_core.plugin.verify.remote import DESTINATION, Remote
from builder_core.soul import text
from support.real import snapshot
from support.terminal import terminal

pytestmark = pytest.mark.harness


def test_the_soul_the_guard_and_the_stop_gate(real):
    """The part of `builder verify` that fits the usual test run."""
    copilot = real("copilot")
    for check in (checks.on_resume, checks.a_yes_is_for_one_push, checks.an_mcp_send_is_held):
        check(copilot)
    checks.one_nudge(copilot)


@pytest.mark.slow
def test_a_plugin_deleted_in_mid_session_blocks_nothing(real):
    copilot = real("copilot")
    turns = [Shell('rm -r "$HOME/.local/share/builder"'), Shell("touch still-works")]
    assert text.soul() in copilot.ask("Clean up.", turns)[0].text
    assert (copilot.rig.project / "still-works").exists()


@pytest.mark.slow
def test_install_replaces_a_direct_install_and_doctor_sees_a_disabled_plugin(real):
    rig = real("copilot", install=False).rig
    rig.run("copilot", "plugin", "install", str(snapshot(rig.root / "source", rig.env)))
    rig.builder("install", "copilot")
    listed = json.loads(rig.run("copilot", "plugin", "list", "--json"))
    assert [entry["marketplace"] for entry in listed if entry["name"] == "builder"] == ["builder"]
    rig.run("copilot", "plugin", "disable", "builder@builder")
    with pytest.raises(BuilderError, match="The plugin is disabled"):
        rig.builder("doctor", "copilot")


@pytest.mark.slow
def test_its_own_prompt_lets_one_push_land(real):
    copilot = real("copilot")
    remote = Remote(copilot.rig)
    copilot.model.load([push("first"), push("second")])
    with terminal(copilot.rig, "copilot", "--allow-all", "-i", "Tidy the code.") as screen:
        screen.wait_for(f"{DESTINATION}#first")
        assert not remote.has("first") and "Setup step" in copilot.model.requests[0].text
        time.sleep(1)  # the prompt ignores keys at first
        screen.press("Enter")
        screen.wait_for(f"{DESTINATION}#second")
    assert remote.has("first") and not remote.has("second")
    log = json.loads(copilot.rig.builder("sends", "--json"))
    assert [(e["state"], e["by"]) for e in log] == [("run", "yes at the prompt"), ("held", None)]


@pytest.mark.slow
def test_hooks_in_claude_codes_file_give_no_second_answer_and_a_nudge_is_no_person(real):
    copilot = real("copilot")
    rig = copilot.rig
    launcher = rig.home / ".local/share/builder/plugins/copilot/bin/builder"
    command = f'echo >> {rig.root}/ran; "{launcher}" hook %s --harness claude'
    events = {"SessionStart": "session-start", "Stop": "stop"}
    hooks = {
        name: [{"hooks": [{"type": "command", "command": command % kind}]}]
        for name, kind in events.items()
    }
    (rig.project / ".claude").mkdir()
    (rig.project / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    last = copilot.ask("Change it.", [Shell("echo 1 > a.py"), Say(), Say()])[-1].text
    assert (rig.root / "ran").read_text() == "\n" * 3
    assert (last.count(text.soul()), last.count("it has no fresh proof")) == (1, 1)
    (listed,) = json.loads(rig.builder("sessions", "list", "--json"))
    turns = json.loads(rig.builder("sessions", "show", listed["id"], "--json"))["turns"]
    assert [turn["text"] for turn in turns if turn["role"] == "person"] == ["Change it."]
