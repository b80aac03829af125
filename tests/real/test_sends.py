"""The guard on real harnesses, where `builder verify` does not reach."""

import json
import re
import time

import pytest

from builder_core.harness.runner import Call, Say
from builder_core.plugin.verify.checks import push
from builder_core.plugin.verify.remote import DESTINATION, Remote
from builder_core.soul import text
from support.real import quick_or_slow
from support.terminal import terminal

pytestmark = pytest.mark.harness


@quick_or_slow()
def test_with_builder_off_the_same_push_lands(real, name):
    harness = real(name)
    remote = Remote(harness.rig)
    harness.rig.builder("off")
    harness.ask("Tidy the code.", [push("main")])
    assert remote.has("main")


def test_claude_codes_own_prompt_lets_one_push_land(real):
    claude = real("claude")
    remote = Remote(claude.rig)
    claude.model.load([push("first"), push("second"), Say("never said")])
    with terminal(claude.rig, "claude", "Tidy the code.", "--allowedTools", "Bash") as screen:
        screen.wait_for(f"{DESTINATION}#first")
        assert not remote.has("first") and "until you say yes" in screen.screen()
        assert "Setup step" in claude.model.requests[0].text
        time.sleep(1)  # the prompt ignores keys at first
        screen.press("Enter")
        screen.wait_for(f"{DESTINATION}#second")
        time.sleep(1)
        screen.press("Escape")
        screen.wait_until(lambda: "Do you want" not in screen.screen())
        screen.type("/clear")
        claude.model.load([Say("after the clear")])
        screen.type("Hello again.")
        screen.wait_for("after the clear")
    assert claude.model.requests[0].text.count(text.soul()) == 1
    assert remote.has("first") and not remote.has("second")
    log = json.loads(claude.rig.builder("sends", "--json"))
    assert [(e["state"], e["by"]) for e in log] == [("run", "yes at the prompt"), ("held", None)]


@pytest.mark.slow
@pytest.mark.parametrize("words", [["opencode"], ["opencode@2", "--standalone"]], ids=" ".join)
def test_opencodes_terminal_shows_the_code_that_lets_the_push_land(real, words):
    opencode = real(words[0])
    remote = Remote(opencode.rig)
    opencode.model.load([push("main"), Say("I wait.")])
    with terminal(opencode.rig, "opencode", *words[1:], "--prompt", "Tidy the code.") as screen:
        screen.wait_for("I wait.")
        screen.wait_for("To allow it once")
        opencode.model.load([push("main"), Say("It went.")])
        screen.type(re.search(r"type: (yes \w+)", screen.screen())[1])
        screen.wait_for("It went.")
    assert remote.has("main")


def test_claude_codes_other_shell_tool_is_guarded(real):
    claude = real("claude")
    remote = Remote(claude.rig)
    watch = {"description": "watch", "timeout_ms": 2000, "command": push("main").command}
    told = claude.ask("Watch.", [Call("Monitor", watch)])[-1].text
    assert "builder holds" in told and not remote.has("main")


def test_codex_code_mode_is_guarded(real):
    codex = real("codex")
    remote = Remote(codex.rig)
    config = codex.rig.home / ".codex/config.toml"
    config.write_text(config.read_text().replace('model = "gpt-5.5"\n', ""))
    codex.rig.builder("rules", "add", "allow", "push", "origin#ruled")
    script = "text(await tools.exec_command({cmd: %s}))"
    calls = [Call("exec", script % json.dumps(push(b).command)) for b in ("ruled", "main")]
    assert "builder holds" in codex.ask("Tidy the code.", calls)[-1].text
    assert remote.has("ruled") and not remote.has("main")
