"""A ticket's writer on a real harness: its sandbox and its context."""

import json
import re
from pathlib import Path

import pytest

from builder_core.harness.runner import Shell

pytestmark = pytest.mark.harness


def start(rig):
    (rig.root / "brief.md").write_text("## Done when\n- price.py has the total\n")
    words = ("ticket", "start", "42", "--base", "main", "--brief", str(rig.root / "brief.md"))
    return json.loads(rig.builder(*words, "--json"))


def test_in_the_codex_sandbox_each_command_says_what_to_approve(real):
    codex, _ = real("codex", "claude")
    rig = codex.rig
    ticket = start(rig)
    rig.builder("rules", "add", "allow", "review", "*")
    rig.project = Path(ticket["worktree"])
    (rig.project / "price.py").write_text("TOTAL = 1\n")
    rig.run("git", "add", "-A")
    rig.run("git", "commit", "-qm", "feat: add the total")
    commands = [
        "start 43 --base main",
        "mark simplify --pass simplify",
        "review",
        "handback",
        "clean 42",
    ]
    last = codex.ask("Go.", [Shell(f"{{builder}} ticket {words}") for words in commands])[-1]
    said = re.findall(r"^builder: .*\n.*", last.text, re.M)
    assert [line.split()[3] for line in said if "approve this one command outside" in line] == [
        f"{words.split()[0]}`" for words in commands
    ], said


@pytest.mark.parametrize(("name", "tokens"), [("claude", 650_000), ("codex", 170_000)])
def test_the_writer_is_told_when_its_context_fills(real, name, tokens):
    harness = real(name)
    harness.rig.project = Path(start(harness.rig)["worktree"])
    told = harness.ask("Go.", [Shell("sleep 1; touch notes.md")], tokens=tokens)[-1].text
    assert "Begin the handback of ticket 42" in told
