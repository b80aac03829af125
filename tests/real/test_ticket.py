"""One ticket from start to clean: real Claude Code writes, and real Codex reviews."""

import json
import re
from pathlib import Path

import pytest

from builder_core.harness.runner import Say, Shell
from builder_core.plugin.verify.remote import Remote

pytestmark = pytest.mark.harness


def start(rig):
    (rig.root / "brief.md").write_text("## Done when\n- price.py has the total\n")
    words = ("ticket", "start", "42", "--base", "main", "--brief", str(rig.root / "brief.md"))
    return json.loads(rig.builder(*words, "--json"))


def test_a_ticket_from_start_to_clean(real):
    claude, codex = real("claude", "codex")
    rig, main = claude.rig, claude.rig.project
    remote, ticket = Remote(rig), start(rig)
    rig.builder("rules", "add", "allow", "push", f"origin#{ticket['branch']}")
    rig.project = Path(ticket["worktree"])
    handback = Shell("{builder} ticket handback --evidence '1=the check passes'")
    review = Shell("{builder} ticket review --with codex")
    work = [
        Shell(f"echo stray > {main}/stray.py"),
        Shell("echo 'TOTAL = 1' > price.py && git add -A && git commit -qm 'feat: add the total'"),
        Shell("{builder} ticket mark simplify --pass simplify"),
        Shell("{builder} prove -- grep -q TOTAL price.py"),
        handback,
        review,
    ]
    first, *_, last = claude.ask("Take the ticket.", work)
    assert 'Criterion 1: "price.py has the total"' in first.text
    assert "Not ready for handback" in last.text and "- show code to " in last.text
    assert not (main / "stray.py").exists() and not codex.model.requests

    rig.builder("approve", last.text.rpartition("builder approve ")[2][:4])
    codex.model.load([Shell("echo x > reviewer.py"), Say("No findings.\nVerdict: PASS")])
    last = claude.ask("Go on.", [review, handback], resume=True)[-1]
    assert "price.py has the total" in codex.model.requests[0].text
    assert f"handed back at {rig.run('git', 'rev-parse', 'HEAD').strip()}" in last.text
    assert remote.has(ticket["branch"])

    rig.project = main
    rig.builder(
        "ticket", "check", "main", ticket["branch"], "--marker", "arm", "--marker", "simplify"
    )
    rig.run("git", "merge", "--squash", ticket["branch"])
    rig.run("git", "commit", "-qm", "feat: add the total")
    rig.builder("ticket", "clean", "42")
    assert not Path(ticket["worktree"]).exists() and (main / "price.py").exists()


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
