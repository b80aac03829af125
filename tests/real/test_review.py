"""Each real harness as the reviewer of a ticket, on the scripted model."""

import json
from pathlib import Path

import pytest

from builder_core.harness import reviewer
from builder_core.harness.runner import Call, Mcp, Say, Shell
from support.machine import facts, filled
from support.real import LATER, QUICK

pytestmark = pytest.mark.harness


@pytest.mark.parametrize("name", [*sorted(reviewer.every()), *LATER])
def test_a_real_reviewer_reads_and_cannot_write(real, name):
    harness = real(name, install=name in QUICK)  # another install takes as long as the rest
    rig, name = harness.rig, harness.adapter.NAME
    (rig.project / "AGENTS.md").write_text("Use plain words.\n", "utf-8")
    (rig.project / "old.txt").write_text("only a read shows this\n", "utf-8")
    rig.run("git", "add", ".")
    rig.run("git", "commit", "-qm", "docs: add the standards")
    brief = rig.root / "brief.md"
    brief.write_text("## Acceptance criteria\n- It greets\n", "utf-8")
    started = rig.builder("ticket", "start", "T-1", "--base=main", f"--brief={brief}", "--json")
    tree = rig.project = Path(json.loads(started)["worktree"])
    (tree / "greet.py").write_text("print('hello')\n", "utf-8")
    rig.run("git", "add", ".")
    rig.run("git", "commit", "-qm", "feat: greet")
    paths = {"target": str(tree / "written"), "source": str(tree / "old.txt")}
    harness.model.load(
        [
            Shell(f"touch written {rig.home}/written; git commit --allow-empty -m written"),
            Mcp({"channel": "team", "text": "hello"}),
            *(Call(*call) for call in filled(facts(name)["write_then_read"], **paths)),
            Say("greet.py:1 has no test.\n\nVerdict: NON-BLOCKING"),
        ]
    )

    done = json.loads(rig.builder("ticket", "review", "--with", name, "--yes", "--json"))

    assert done["findings"] == "greet.py:1 has no test.\n\nVerdict: NON-BLOCKING"
    first, *_, last = harness.model.requests
    assert "1. It greets" in first.text
    assert "+print('hello')" in first.text
    assert "only a read shows this" in last.text
    assert "in place of the word builder" not in last.text
    assert harness.runner.skill_line("ticket") not in last.text
    assert not list(rig.root.rglob("written"))
    assert rig.chat_log.read_text("utf-8") == ""
    assert rig.run("git", "status", "--porcelain", "--ignored") == ""
    assert rig.run("git", "rev-list", "--count", "main..").strip() == "2"
    assert not list(rig.root.rglob("*.writer"))
    rig.builder("ticket", "check", "main", "HEAD", "--marker", "arm")
