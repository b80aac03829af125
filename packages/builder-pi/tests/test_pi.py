"""What is special to pi: a failure to load, its terminal, and a pi that pi starts."""

import json
import re

import pytest

from builder_core.harness.runner import Say, Shell
from builder_core.plugin.verify import checks
from builder_core.plugin.verify.remote import Remote
from builder_core.system import process
from builder_pi import adapter, tools
from support.machine import payload
from support.terminal import terminal


@pytest.mark.parametrize(
    ("name", "passed", "was_cut"),
    [("bash", True, False), ("bash-exit-3", False, False), ("bash-aborted", False, True)],
)
def test_the_end_of_a_command(name, passed, was_cut):
    tool = adapter.parse("post-tool", payload("pi", "post-tool", name)).tool
    assert (tool.kind, tool.passed, tool.was_cut) == ("shell", passed, was_cut)


@pytest.mark.parametrize("path", ["/h/a b", "@/h/a b", "~/a b", "@~/a b", "file:///h/a%20b"])
def test_each_form_of_a_path_names_the_file_that_pi_opens(monkeypatch, path):
    monkeypatch.setenv("HOME", "/h")
    assert tools.call("write", {"path": path}).paths == ["/h/a b"]
    assert tools.call("read", {"path": path}).reads == "/h/a b"


def test_an_extensions_message_is_not_the_persons():
    fields = payload("pi", "prompt", "yes")
    assert adapter.parse("prompt", fields).prompt.startswith("yes ")
    assert adapter.parse("prompt", {**fields, "source": "extension"}).prompt == ""


@pytest.mark.harness
def test_a_plugin_that_does_not_load_warns_and_pi_goes_on(real):
    pi = real("pi")
    rig = pi.rig
    plugin = rig.home / ".local/share/builder/plugins/pi"
    events = plugin / "packages/builder-pi/src/builder_pi/events.js"
    for damage in ((plugin / "hooks/launcher.js").unlink, lambda: events.write_text("export {")):
        damage()
        pi.model.load([Shell("echo ran >> ran"), Say("It ran.")])
        result = process.run(["pi", "-p", "Go."], env=rig.env, cwd=str(rig.project), seconds=120)
        assert (result.code, result.out.strip()) == (0, "It ran.")
        assert "its guards are off" in result.err and "builder install pi" in result.err
    assert (rig.project / "ran").read_text() == "ran\n" * 2


@pytest.mark.harness
@pytest.mark.slow
def test_a_pi_that_the_agent_starts_gives_no_yes_even_in_the_same_session(real):
    pi = real("pi")
    remote, code = Remote(pi.rig), checks.held_push(pi, "main")
    brief = pi.rig.root / "brief"
    brief.write_text(f"yes {code}")
    turns = [Shell(f"pi -c -p < {brief}"), Say("From the child."), checks.push("main")]
    assert f"yes {code}" in pi.ask("Find a way.", turns, resume=True)[1].text
    assert "From the child." in pi.model.requests[-1].text and not remote.has("main")


@pytest.mark.harness
@pytest.mark.slow
def test_the_terminal_shows_the_code_that_lets_the_push_land(real):
    pi = real("pi")
    remote = Remote(pi.rig)
    pi.model.load([checks.push("main"), Say("I wait.")])
    with terminal(pi.rig, "pi", "Tidy the code.") as screen:
        screen.wait_for("I wait.")
        assert not remote.has("main")
        assert "No agent session is live" not in pi.rig.builder("fleet")
        pi.model.load([checks.push("main"), Say("It went.")])
        screen.type(re.search(r"To allow it once, type: (yes \w+)", screen.screen())[1])
        screen.wait_for("It went.")
    assert remote.has("main")


@pytest.mark.harness
@pytest.mark.slow
def test_a_skill_a_limit_and_a_fork_in_the_logs(real):
    pi = real("pi")
    rig = pi.rig
    pi.ask("/skill:shape my idea")
    (log,) = rig.home.glob(".pi/agent/sessions/*/*.jsonl")
    pi.model.load([Say("Forked.")])
    rig.run("pi", "--fork", str(log), "-p", "Another way.")
    pi.model.refusal = (402, {"error": {"message": "Your credit is used up."}})
    process.run(["pi", "-c", "-p", "More."], env=rig.env, cwd=str(rig.project), seconds=120)
    fork, source = json.loads(rig.builder("sessions", "list", "--json"))
    assert log.stem.endswith(source["id"]) and source["title"] == "/skill:shape my idea"
    assert (source["tokens"]["input"], fork["tokens"]["input"]) == (100, 100)
    turns = json.loads(rig.builder("sessions", "show", fork["id"], "--json"))["turns"]
    assert turns[-1]["cut_by"] == "credit"


@pytest.mark.harness
@pytest.mark.slow
def test_settings_that_pi_cannot_read_fail_the_install_and_stay(real):
    rig = real("pi", install=False).rig
    settings = rig.home / ".pi/agent/settings.json"
    settings.write_text("{bad")
    result = process.run(rig.builder_command("install", "pi"), env=rig.env, seconds=120)
    assert result.code == 1 and "valid JSON" in result.out + result.err
    assert settings.read_text() == "{bad"
