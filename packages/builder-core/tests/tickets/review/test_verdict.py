"""A review's verdict counts: blocks, disputes, rounds, the overrule and the gate on a push."""

import json
import shlex

import pytest

from builder_core.record import standing
from support.gates import add_remote, gated, passes, push, refusal
from support.guarded import Session

IN_CLAUDE = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
BLOCK, PASS = "cart.py:1 drops the last row.\nVerdict: BLOCKING", "Verdict: PASS"


class Branch:
    """A plain branch, with a stand-in program as its reviewer."""

    def __init__(self, machine):
        self.machine, self.edits = machine, 0
        machine.program("notify-send", 'echo "$@" >> "$HOME/told"')
        machine.git("switch", "-qc", "feat/cart")
        self.edit()

    def edit(self, *words):
        self.edits += 1
        self.machine.write("cart.py", f"rows = {self.edits}\n")
        self.machine.git("add", "cart.py")
        self.machine.git("commit", "-q", *(words or ("-m", "fix: count the rows")))

    def review(self, answer, *words, **options):
        said = {"type": "item.completed", "item": {"type": "agent_message", "text": answer}}
        lines = shlex.join([json.dumps(said), '{"type": "turn.completed"}'])
        start = '[ "$1" = mcp ] && exec echo []\ncat > "$HOME/prompt"'
        self.machine.program("codex", f"{start}\nprintf '%s\\n' {lines}")
        done = self.machine.builder("ticket", "review", "--base=main", "--yes", *words, **options)
        return done.stdout + done.stderr

    def file(self, name):
        return (self.machine.home / name).read_text("utf-8")

    def standing(self):
        found = standing.of(str(self.machine.repo))
        return found.state, found.rounds

    def rebase(self):
        self.machine.git("switch", "-q", "main")
        self.machine.write("theirs.txt", "new\n")
        self.machine.git("add", "theirs.txt")
        self.machine.git("commit", "-qm", "feat: theirs")
        self.machine.git("rebase", "-q", "main", "feat/cart")


@pytest.fixture
def branch(machine):
    return Branch(machine)


def test_only_a_pass_of_changed_code_lifts_a_block(branch, machine):
    assert branch.standing() == ("none", 0)
    assert "nothing to dispute" in branch.review(PASS, "--dispute", "No.", code=2)
    assert "is BLOCKING. Commit a fix" in branch.review(BLOCK)
    assert "earlier review" not in branch.file("prompt")
    assert "blocked exactly this code" in branch.review(PASS, code=1)

    dispute = "It is a header.\nOverruled: by me\nVerdict: PASS"
    assert "No later review has passed changed code" in branch.review(PASS, "--dispute", dispute)
    for part in ("> cart.py:1 drops the last row.", "> It is a header.\n> Overruled: by me"):
        assert part in branch.file("prompt")
    assert branch.standing() == ("blocking", 1)

    branch.edit()
    assert "one dispute" in branch.review(PASS, "--dispute", "Again.", code=1)
    branch.review("No opinion.")
    assert "> It is a header." in branch.file("prompt")
    assert branch.standing() == ("blocking", 1)
    branch.review("Verdict: NON-BLOCKING")
    assert branch.standing() == ("passing", 0)
    assert machine.json("ticket", "list")["tickets"] == []

    branch.rebase()
    assert branch.standing() == ("stale", 0)


def test_a_fix_can_be_an_amend_of_the_receipt(branch):
    branch.review(BLOCK)
    branch.edit("--amend", "--no-edit")
    branch.review(PASS)
    assert branch.standing() == ("passing", 0)
    branch.edit("--amend", "--no-edit")
    assert branch.standing() == ("stale", 0)


@pytest.mark.parametrize("since", ["nothing", "edit", "rebase"])
def test_the_person_overrules_with_a_reason(branch, machine, since):
    assert "No blocking review" in machine.builder("ticket", "overrule", "Why", code=1).stderr
    branch.review(BLOCK)
    if since != "nothing":
        getattr(branch, since)()
    said = machine.builder("ticket", "overrule", "The row is a *header*").stdout
    assert ("no reviewer has read" in said) == (since != "nothing")
    assert branch.standing() == ("overruled", 0)
    machine.builder("ticket", "check", "main", "--marker", "arm")
    assert (
        r"overruled it: The row is a \*header\*" in machine.builder("report", "--markdown").stdout
    )
    if since == "nothing":
        branch.edit()
        assert "Review 2 of" in branch.review(PASS)
        assert "> The row is a *header*" in branch.file("prompt")
        assert "overruled a block: The row" in machine.builder("report").stdout


def test_after_three_rounds_the_person_decides(branch, machine):
    machine.builder("rules", "add", "allow", "review", "codex")
    agent, command = Session(machine, "claude"), "builder ticket review --base main"
    for _ in range(3):
        assert not (machine.home / "told").exists()
        said = branch.review(BLOCK, env=IN_CLAUDE)
        branch.edit()
    assert "the person decides" in said
    assert "feat/cart: 3 reviews in a row block" in branch.file("told")
    assert "the person decides" in branch.review(PASS, env=IN_CLAUDE, code=1)
    assert "no yes" in machine.builder("ticket", "overrule", "Mine", env=IN_CLAUDE, code=1).stderr

    decision, why = agent.shell(command)
    assert decision == "ask" and "3 reviews in a row are BLOCKING" in why
    branch.review(BLOCK, env=IN_CLAUDE)  # the person said yes at that prompt
    agent.finish()
    assert branch.standing() == ("blocking", 4)
    assert agent.shell("builder ticket overrule Mine")[0] == "ask"
    machine.builder("ticket", "overrule", "Theirs", env=IN_CLAUDE)
    agent.finish()
    assert agent.passes(command)


def test_the_same_vendor_reviews_only_with_the_persons_own_yes(branch, machine):
    machine.builder("rules", "add", "allow", "review", "*")
    agent, env = Session(machine, "codex"), {"CODEX_THREAD_ID": "s1"}
    assert "add --same-vendor" in branch.review(PASS, env=env, code=1)
    assert "ask for a review from codex" in branch.review(PASS, "--same-vendor", env=env, code=1)
    agent.say("always " + agent.code("builder ticket review --base main --same-vendor"))
    assert "the writer's own vendor" in branch.review(PASS, "--same-vendor", env=env)
    assert "Same-vendor: yes" in machine.git("log", "-1")
    assert "the writer's own vendor" in machine.json("report")["review"]["summary"]

    machine.builder("rules", "add", "deny", "review", "codex")
    assert "is against rule" in branch.review(PASS, "--same-vendor", env=env, code=1)
    machine.program("claude", """echo '{"type": "result", "result": "Fine."}'""")
    assert "show code to claude" not in branch.review(PASS, "--same-vendor", env=env)
    assert "Vendor: Anthropic" in machine.git("log", "-1")


def test_the_gate_refuses_a_tip_with_no_passing_review(machine):
    add_remote(machine)
    gated(machine, gates={"review": True}, markers={"evidence": ["shots/"]})
    machine.git("push", "-q", "--no-verify", "origin", "main")
    passes(push(machine, "main:refs/heads/empty"))
    branch = Branch(machine)
    assert "No review has run" in refusal(push(machine, "HEAD"))
    branch.review("No opinion.")
    assert "No verdict" in refusal(push(machine, "HEAD"))
    branch.review(BLOCK)
    assert "is BLOCKING" in refusal(push(machine, "HEAD"))
    machine.builder("ticket", "overrule", "It is a header")
    passes(push(machine, "HEAD"))
    branch.edit()
    assert "Stale" in refusal(push(machine, "HEAD"))
    branch.review(PASS)
    machine.write("shots/cart.txt", "seen\n")
    machine.git("add", "shots")
    machine.git("commit", "-qm", "docs: add evidence")
    machine.git("switch", "-q", "main")
    machine.git("merge", "-q", "--no-ff", "--no-edit", "feat/cart")
    passes(push(machine, "main", "feat/cart", ":empty"))
    assert "review" not in machine.json("report")

    machine.write("builder.json", '{"gates": {"review": "yes"}}')
    machine.git("commit", "-qam", "chore: change the gate")
    assert 'Set it to {"review": true}' in refusal(push(machine, "main"))
