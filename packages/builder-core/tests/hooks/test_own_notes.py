"""Which calls skip the harness's permission prompt. No command here is ever run."""

import pytest

from builder_core.commands import effects, routes
from builder_core.shell import literal
from builder_core.soul import command

GOAL = "builder goal --for 'Ward managers' --outcome \"See who's free\" --non-goal=Pay"
PACKAGE_SCRIPT = "#!/usr/bin/python3\nimport sys\nfrom builder_core.cli import main\nmain()\n"


@pytest.fixture
def agent(machine, session):
    machine.start_text("claude")
    return session("claude")


def test_only_a_call_of_nothing_but_notes_is_allowed(machine, agent):
    stable = machine.home / ".local/share/builder/bin/claude/builder"
    for text in (
        f"{GOAL} && builder decide 'Use `$(x)`' --why \"It costs \\$5\"\nbuilder report 2>&1",
        f"'{stable}' decisions --all",
        "builder prove --check",
        "builder why src/price.py:12 --json",
    ):
        assert agent.shell(text) == ("allow", ""), text
    for text in (
        "builder prove -- make test",
        "builder report; rm -r src",
        "builder fleet --json brief --goal a",
        "./builder report",
        "/opt/other/builder report",
        "env builder report",
    ):
        assert agent.shell(text) == (None, ""), text
    assert agent.shell("builder report && builder off")[0] == "ask"
    assert agent._call("PowerShell", {"command": "builder report"}) == (None, "")
    assert machine.failures() == []


@pytest.mark.parametrize(
    "text",
    [
        *("a > f", "a 2>>f", "a >&f", "a < f", "a <<E\nx\nE", "a | b", "a &", "! a", "coproc a"),
        *("X=1 a", "X=1; a", "(a)", "{ a; }", "a() { b; }; a", "a 'b", "a\r\nb", "", "> /dev/null"),
        *('a "$(b)"', 'a "`b`"', "a <(b)", "a $X", 'a "${X:=y}"', 'a "$((1))"', 'a "$[1]"'),
        *("a *", "a {b,c}", "a ~", "a x(e:b:)", "a =(b)", "a $'\\x2d'"),
    ],
)
def test_text_with_more_than_words_is_not_literal(text):
    assert literal.commands(text) == []


@pytest.mark.parametrize(
    "words",
    [
        *("sessions search key", "handoff", "replay"),
        *("prove", "prove test", "prove --check -- x", "statusline x -h", "hook stop --help"),
        *(
            "rules -- add",
            "reach person hi",
            "ticket list",
            "ticket check -- --output=f",
            "nothing",
        ),
    ],
)
def test_a_command_that_does_more_is_no_note(words):
    assert not effects.is_note(words.split())


def test_each_verb_that_skips_the_prompt_is_known():
    """A new verb takes its route's effect. Give it its own, or name it here."""
    routed = [name for name, effect in effects.EFFECTS.items() if effect == effects.NOTE]
    verbs = {
        f"{name} {verb}"
        for name in set(routed) & set(routes.ROUTES)
        for verb in routes.subcommands(routes.parser_for(name))
        if effects.is_note([name, verb])
    }
    assert verbs == {
        *("rules list", "reach teammate", "reach room", "reach channel", "fleet role"),
        *("graph add", "graph remove"),
    }


@pytest.mark.parametrize(
    ("folder", "script", "is_ours"),
    [
        ("../tools", PACKAGE_SCRIPT, True),
        ("../tools", "#!/bin/sh\n", False),
        ("bin", PACKAGE_SCRIPT, False),
    ],
)
def test_another_program_of_that_name_keeps_its_place(machine, agent, folder, script, is_ours):
    machine.write(machine.repo / folder / "builder", script).chmod(0o755)
    machine.env["PATH"] = f"{folder}:{machine.env['PATH']}"
    given = machine.start_text("claude")
    assert (command.ON_PATH in given, "in place of the word" in given) == (is_ours, not is_ours)
    assert agent.shell("builder report")[0] == ("allow" if is_ours else None)
