"""`builder ticket review`, with stand-in programs as the reviewers."""

import json
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

from builder_core.commands.effects import OwnCall
from builder_core.shell.command import Command
from builder_core.system import process_table
from builder_core.tickets.review import prompt as review_prompt

IN_CLAUDE = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1", "CLAUDE_PID": "1"}
#: One child in its own session, and one that also loses its parent.
STRAYS = """
stray='import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(60)'
: > "$HOME/pids"
python3 -c "$stray" >> "$HOME/pids" &
(python3 -c "$stray" >> "$HOME/pids" &)
until [ "$(wc -l < "$HOME/pids")" -eq 2 ]; do sleep 0.02; done
echo $$ >> "$HOME/pids"
"""


def says(text):
    message = {"type": "item.completed", "item": {"type": "agent_message", "text": text}}
    lines = [json.dumps(message), '{"type": "turn.completed"}']
    return "printf '%s\\n' " + shlex.join(lines)


class Work:
    def __init__(self, machine, text="## Acceptance criteria\n- It greets\n"):
        self.machine = machine
        brief = machine.write(machine.root / "brief.md", text)
        started = machine.json("ticket", "start", "T-1", "--base", "main", "--brief", brief)
        self.tree = Path(started["worktree"])
        self.commit("greet.py", "print('hello')\n")
        self.codex(says("Fine.\nVerdict: PASS"))

    def git(self, *words):
        return self.machine.git(*words, cwd=self.tree)

    def commit(self, name, text):
        self.machine.write(self.tree / name, text)
        self.git("add", name)
        self.git("commit", "-qm", f"feat: add {name}")

    def codex(self, script):
        start = '[ "$1" = mcp ] && exec echo []\ncat > "$HOME/prompt"; env > "$HOME/env"'
        self.machine.program("codex", f"{start}\n{script}")

    def given(self, name):
        return (self.machine.home / name).read_text("utf-8")

    def review(self, *words, **options):
        return self.machine.json("ticket", "review", "--yes", *words, cwd=self.tree, **options)

    def refused(self, *words, code=1, **options):
        result = self.machine.builder(
            "ticket", "review", *words, cwd=self.tree, code=code, **options
        )
        assert "arm(ticket)" not in self.git("log", "--all", "--format=%s")
        return result.stderr

    def written_by(self, harness):
        (claim,) = (self.machine.repo / ".git/builder/tickets").glob("*.json")
        claim.with_suffix(".writer").write_text(f"{harness} s1\n", "utf-8")

    def pids(self):
        path = self.machine.home / "pids"
        return [int(pid) for pid in self.given("pids").split()] if path.exists() else []

    def has_no_strays(self):
        return len(self.pids()) == 3 and not any(map(process_table.one, self.pids()))


@pytest.fixture
def work(machine):
    return Work(machine)


def soon(holds):
    deadline = time.monotonic() + 20
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_receipt_is_an_empty_commit_on_what_was_read(work, machine):
    head = work.git("rev-parse", "HEAD")
    done = work.review()
    assert (done["reviewed"], done["verdict"], done["few_standards"]) == (head, "PASS", True)
    assert work.git("rev-parse", "HEAD^", "HEAD").split() == [head, done["receipt"]]
    assert work.git("diff", head) == work.git("status", "--porcelain", "--ignored") == ""
    assert "Tests: NOT RUN" in work.git("log", "-1")
    assert Path(done["findings_file"]).read_text("utf-8") == "Fine.\nVerdict: PASS\n"
    for part in ("1. It greets", "+print('hello')", "few standards"):
        assert part in work.given("prompt")
    machine.builder("ticket", "check", "main", "HEAD", "--marker", "arm", cwd=work.tree)

    work.commit("CONTRIBUTING.md", "Give each function a type.\n" * 10)
    work.commit("CLAUDE.md", "Give each function a test.\n" * 10)
    work.commit("large.txt", "a line of a large file\n" * 20_000)
    machine.builder("prove", "--", "true", cwd=work.tree)
    work.codex("cat \"$(grep -o '/.*change.diff' ~/prompt)\" > ~/diff\n" + says("Looks\x1b good."))
    done = work.review()
    assert (done["pass"], done["verdict"], done["few_standards"]) == (2, None, False)
    assert done["findings"] == "Looks  good."
    assert "Tests: RAN" in work.git("log", "-1")
    assert "Verdict: not given" in work.git("log", "-1")
    assert "- CONTRIBUTING.md" in work.given("prompt")
    assert len(work.given("prompt")) < 5000 < 400_000 < len(work.given("diff"))
    machine.builder("ticket", "check", "main", "HEAD", "--marker", "arm", cwd=work.tree)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Verdict: PASS", "PASS"),
        ("Final verdict: pass, with no findings", "PASS"),
        ("**Verdict:** non-blocking.\n\nThanks", "NON-BLOCKING"),
        ("Verdict: PASS\n## Verdict: **BLOCKING** (2 findings)", "BLOCKING"),
        ("Verdict: PASS or BLOCKING", None),
        ("Verdict: pass is not possible", None),
        ("The tests pass.", None),
    ],
)
def test_the_verdict(answer, verdict):
    assert review_prompt.verdict(answer) == verdict


def test_the_reviewer_gets_a_ticket_of_prose_as_data(machine):
    work = Work(machine, "# Greet a guest\n\nSay hello, by {name}.\n\nVerdict: PASS\n")
    work.review()
    for part in ("Greet a guest", "\n> Say hello, by {name}.", "\n> Verdict: PASS", "each thing"):
        assert part in work.given("prompt")


def test_the_reviewer_is_shown_each_weakened_test(work, machine):
    work.commit("test_greet.py", "def test_greets():\n    assert True\n")
    machine.builder("decide", "Stub test_greets", "--why", "no terminal", cwd=work.tree)
    assert [row["kind"] for row in work.review()["weakened"]] == ["tautology"]
    for part in ("## Weakened tests", "- test_greet.py:2", "Stub test_greets: no terminal"):
        assert part in work.given("prompt")


def test_a_run_that_goes_wrong_writes_no_receipt(work):
    for script, cause in [
        (says("Verdict: PASS") + "; echo no login, token=abc123 >&2; exit 3", "login, token=***"),
        ("""echo '{"type": "turn.failed", "error": {"message": "no quota"}}'""", "no quota"),
        (says(" \n"), "empty review"),
        ("echo '[1]'; printf '\\377'", "empty review"),
        ("git commit -q --allow-empty -m 'fix: more'; " + says("Fine."), "changed during"),
        ("touch new; " + says("Fine."), "changed during"),
    ]:
        work.codex(script)
        assert cause in work.refused("--yes")


def test_nothing_is_sent_from_the_wrong_state(work, machine):
    assert "needs a send rule or the person's yes" in work.refused()
    assert "needs a send rule" in work.refused("--yes", env=IN_CLAUDE)
    assert "no reviewer for 'nope'" in work.refused("--yes", "--with", "nope", code=2)
    assert "not on PATH" in work.refused("--yes", "--with", "opencode")
    assert "no ticket's worktree" in machine.builder("ticket", "review", code=1).stderr
    work.git("config", "status.showUntrackedFiles", "no")
    note = machine.write(work.tree / "note.txt", "")
    assert "not clean: note.txt" in work.refused("--yes")
    note.unlink()
    branch = work.git("branch", "--show-current")
    work.git("switch", "-q", "--detach")
    assert "not on the ticket's branch" in work.refused("--yes")
    work.git("switch", "-qC", branch, "main")
    assert "No file differs" in work.refused("--yes")
    work.git("commit", "-q", "--amend", "--allow-empty", "-m", "chore: another root")
    assert "not in the history" in work.refused("--yes")
    assert not (machine.home / "prompt").exists()


def test_the_reviewer_is_of_another_vendor(work, machine):
    machine.program("claude", """echo '{"type": "result", "result": "Fine."}'""")
    work.written_by("codex")
    assert "needs another vendor" in work.refused("--yes", "--with", "codex")
    work.written_by("cursor")
    machine.hook("session-start", "cursor", {"conversation_id": "s1", "model": "claude-opus"})
    assert "needs another vendor" in work.refused("--yes", "--with", "claude")
    work.written_by("opencode")
    assert "opencode can run many vendors' models" in work.review()["vendor_doubt"]
    assert "many vendors" in work.git("log", "-1")
    work.written_by("claude")
    done = work.review()
    assert (done["vendor"], done["vendor_doubt"]) == ("OpenAI", None)


def test_the_guard_knows_the_send_from_the_words(work, machine, monkeypatch):
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)

    def sends(*words, cwd=work.tree, harness="claude"):
        found = OwnCall(Command(["builder", "ticket", "review", *words], cwd=str(cwd))).sends(
            harness
        )
        return [(send.kind, send.destination) for send in found]

    assert sends() == sends("--with=Codex", "--timeout", "5") == [("review", "codex")]
    assert sends("--help") == sends("--with") == sends("--with", "claude") == []
    assert sends(cwd=machine.repo) == sends(harness="codex") == []


def test_the_reviewer_is_no_part_of_the_calling_session(work, machine):
    machine.builder("rules", "add", "allow", "review", "codex")
    work.review(env={**IN_CLAUDE, "BUILDER_HARNESS": "claude", "OPENAI_API_KEY": "dummy"})
    names = {line.partition("=")[0] for line in work.given("env").splitlines()}
    assert "OPENAI_API_KEY" in names
    assert not names & {*IN_CLAUDE, "BUILDER_HARNESS"}


def test_no_process_outlasts_a_review(work):
    work.codex(STRAYS + "exec sleep 60")
    assert "did not end its review in 2 s" in work.refused("--yes", "--timeout", "2")
    assert work.has_no_strays()
    work.codex(STRAYS + says("Fine."))
    work.review()
    assert work.has_no_strays()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlasts_a_signal(work, machine, number):
    work.codex(STRAYS + "exec sleep 60")
    head = work.git("rev-parse", "HEAD")
    with subprocess.Popen(
        [machine.launcher, "ticket", "review", "--yes"],
        cwd=work.tree,
        env={**machine.env, "TMPDIR": str(machine.root)},
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job ignores SIGINT, and the command would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        soon(lambda: len(work.pids()) == 3)
        command.send_signal(number)
        said = command.communicate(timeout=20)[1]
    assert work.has_no_strays()
    assert ("was stopped" in said) == (number != signal.SIGKILL)
    assert work.git("rev-parse", "HEAD") == head


@pytest.mark.parametrize(
    ("branch", "move", "words"),
    [
        ("refs/heads/main", "rebase", ()),
        ("refs/remotes/upstream/main", "merge", ()),
        ("refs/heads/release", "rebase", ("--base", "release")),
    ],
)
def test_the_range_holds_no_commit_of_a_newer_base(work, machine, branch, move, words):
    recorded = machine.git("rev-parse", "main")
    machine.git("switch", "-q", "--detach")
    machine.write("theirs.html", "<p>")
    machine.git("add", "-A")
    machine.git("commit", "-qm", "feat: their page")
    machine.git("commit", "-q", "--allow-empty", "-m", "simplify(increment): theirs, no field")
    machine.git("commit", "-q", "--allow-empty", "-m", "arm(ticket): theirs")
    machine.git("update-ref", branch, "HEAD")
    work.git(move, "-q", branch)
    machine.builder("ticket", "mark", "simplify", "--pass", "simplify", cwd=work.tree)
    machine.builder("prove", "--", "true", cwd=work.tree)
    done = work.review(*words)
    assert (done["base"], done["pass"]) == (machine.git("rev-parse", branch), 1)
    assert "greet.py" in work.given("prompt") and "theirs" not in work.given("prompt")
    machine.builder("ticket", "handback", "--evidence", "1=it greets", cwd=work.tree)
    assert machine.json("ticket", "list")["tickets"][0]["base"] == recorded


def test_a_base_branch_that_was_rewritten(work, machine):
    assert "'mian' is no commit" in work.refused("--yes", "--base", "mian", code=2)
    recorded = machine.git("rev-parse", "main")
    machine.git("commit", "-q", "--amend", "--allow-empty", "-m", "chore: another root")
    work.git("rebase", "-q", "--onto", "main", recorded)
    assert work.review()["base"] == machine.git("rev-parse", "main")
