"""`builder handoff`, and the line about an unfinished session."""

import json

import pytest

from builder_core.harness.runner import Shell
from builder_core.plugin.verify.checks import push
from builder_core.plugin.verify.remote import DESTINATION, Remote
from builder_core.system import process


def write_log(machine, id, *messages, at="2026-01-01T10:00:00Z"):
    common = {"sessionId": id, "cwd": str(machine.repo), "timestamp": at}
    rows = [
        {
            **common,
            "type": role,
            "uuid": f"{id}{n}",
            "message": {"id": f"{id}{n}", "content": content},
        }
        for n, (role, content) in enumerate(messages)
    ]
    machine.write(
        machine.home / f".claude/projects/p/{id}.jsonl", "".join(json.dumps(r) + "\n" for r in rows)
    )


def call(id, name, output=None, failed=False, **arguments):
    yield "assistant", [{"type": "tool_use", "id": id, "name": name, "input": arguments}]
    if output is not None:
        yield (
            "user",
            [{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}],
        )


def test_the_brief_has_each_part(machine, session):
    machine.builder("decide", "Store cents", "--why", "floats round")
    session("claude", id="first").shell("git push origin main")
    path = machine.write("price.py", "")
    write_log(
        machine,
        "first",
        ("user", "Fix totals.\x1b[2J\n# Not a heading"),
        *call("a", "Write", "ok", file_path=str(path)),
        *call("b", "Bash", "1 failed, token=hunter2", True, command="pytest -q"),
        *call("c", "Bash", "", command="cat test_price.py"),
        ("user", "Keep the API."),
        *call("d", "Bash", command="sleep 9"),
    )
    text = machine.builder("handoff").stdout
    for part in (
        "> # Not a heading",
        "> Keep the API.",
        "- Store cents (why: floats round)",
        "- Edited in the session: price.py\n- Not committed: ?? price.py",
        "- pytest -q: failed\n> 1 failed, token=***",
        "- push to git.example.com/acme/shop#main: git push origin main",
        "It stopped in the middle of a turn.",
        "- tool: Bash: sleep 9 (no result)",
    ):
        assert part in text
    assert "\x1b" not in text


def test_the_default_is_the_latest_session_but_ones_own(machine):
    assert "builder sessions list" in machine.builder("handoff", code=1).stderr
    write_log(machine, "older", ("user", "First."))
    write_log(machine, "newer", ("user", "Second."), at="2026-01-02T10:00:00Z")
    inside = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "newer"}
    assert machine.json("handoff")["id"] == "newer"
    assert (
        machine.json("handoff", env=inside)["id"] == machine.json("handoff", "old")["id"] == "older"
    )


def test_in_a_worktree_the_default_is_that_worktrees_session(machine):
    main, trees = machine.repo, [machine.root / name for name in ("one", "two", "new")]
    for day, machine.repo in enumerate(trees, 1):
        machine.git("worktree", "add", "-q", machine.repo, cwd=main)
        if day < 3:
            write_log(machine, machine.repo.name, ("user", "Go."), at=f"2026-01-0{day}T10:00:00Z")
    found = [machine.json("handoff", cwd=folder)["id"] for folder in (*trees, main)]
    assert found == ["one", "two", "two", "two"]


def test_colours_leave_no_trace_and_hide_no_secret_from_the_mask(machine):
    output = "\x1b[31m1 failed\x1b[0m \x1b[1mtoken\x1b[0m=hunter2"
    check = call("a", "Bash", output, True, command="pytest")
    write_log(machine, "first", ("user", "\x1b]0;title\x07Go."), *check)
    brief = machine.json("handoff")
    assert (brief["request"], brief["last_check"]["tail"]) == ("Go.", "1 failed token=***")


def test_a_folder_that_is_gone_still_gives_the_transcripts_part(machine):
    write_log(machine, "first", ("user", "Fix totals."))
    machine.repo.rename(machine.root / "moved")
    brief = machine.json("handoff", "first", cwd=machine.home)
    assert (brief["request"], brief["git"], list(brief["missing"])) == (
        "Fix totals.",
        None,
        ["git", "ledger"],
    )
    assert (
        "Unknown. The session's folder is gone"
        in machine.builder("handoff", "first", cwd=machine.home).stdout
    )


@pytest.mark.parametrize("finished", [True, False])
def test_only_an_unfinished_session_gets_a_line_in_the_next_start_text(machine, session, finished):
    agent = session("claude", id="first")
    agent.say("Go.")
    if finished:
        agent.hook("stop", {})
    agent.hook("session-end", {})
    assert ("`builder handoff first`" in machine.start_text("codex")) != finished
    assert "builder handoff" not in machine.start_text("codex", {"session_id": "third"})


@pytest.mark.harness
def test_a_killed_claude_code_session_goes_on_in_codex(real):
    claude, codex = real("claude", "codex")
    rig = claude.rig
    Remote(rig)
    claude.model.load(
        [
            Shell("{builder} decide 'Store whole cents' --why 'floats round badly'"),
            Shell("echo 'A = 1' > price.py; python3 -B -m unittest test_total"),
            push("main"),
            Shell("sleep 1; kill -9 $PPID"),
        ]
    )
    command = ["claude", *claude.runner.arguments("Write total.py with the sum.", resume=False)]
    assert process.run(command, env=rig.env, cwd=str(rig.project)).code == -9
    first, *_, last = codex.ask("Go on.", [Shell("{builder} handoff")])
    assert "A claude session stopped here" in first.text and "total.py" not in first.text
    for part in (
        "> Write total.py with the sum.",
        "- Store whole cents (why: floats round badly)",
        "- Not committed: ?? price.py",
        "unittest test_total: failed",
        f"- push to {DESTINATION}#main",
        "It stopped in the middle of a turn.",
    ):
        assert part in last.text, last.text[last.text.find("# Handoff") :][:2000]
