"""`builder handoff`, and the line about an unfinished session."""

import json

import pytest

from builder_core.harness import registry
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
        output = f"Exit code 1\n{output}" if failed else output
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
        "- pytest -q: failed\n> Exit code 1\n> 1 failed, token=***",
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
    assert (brief["request"], brief["last_check"]["tail"]) == (
        "Go.",
        "Exit code 1\n1 failed token=***",
    )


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


def brief_of(machine, *calls):
    write_log(machine, "first", ("user", "Go."), *(row for each in calls for row in each))
    return machine.json("handoff")


@pytest.mark.parametrize(
    ("command", "output", "failed", "result"),
    [
        ("rm -rf /tmp/test-repo", "", False, None),
        ("pytest --version", "pytest 8.0.0", False, None),
        ("pytest | tail -1", "1 failed, 2 passed in 0.1s", False, "failed"),
        ("pytest | wc -l", "12", False, "unknown"),
        ("pytest; ./pack.sh", "2 passed in 0.1s\npack: no such folder", True, "unknown"),
        ("pytest", "2 passed in 0.1s", False, "passed"),
        ("pytest", None, False, "no result"),
    ],
)
def test_the_last_check_is_a_real_one_with_its_own_result(machine, command, output, failed, result):
    check = brief_of(machine, call("a", "Bash", output, failed, command=command))["last_check"]
    assert (check and check["result"]) == result


def test_a_pass_hides_no_earlier_failure_and_no_later_edit(machine):
    brief = brief_of(
        machine,
        call("t", "Bash", "Found 1 error in 1 file", True, command="mypy"),
        call("a", "Bash", "1 passed in 0.1s", command="pytest"),
        call("b", "Bash", "All checks passed!", command="ruff check"),
        call("c", "Write", "ok", file_path=str(machine.repo / "price.py")),
    )
    checks = [brief["last_check"], *brief["earlier_checks"]]
    assert [(check["command"], check["result"], check["stale"]) for check in checks] == [
        ("ruff check", "passed", True),
        ("pytest", "passed", True),
        ("mypy", "failed", True),
    ]


def test_an_open_failure_shows_its_cause_and_no_step_calls_it_a_pass(machine):
    brief_of(
        machine,
        call("a", "Bash", "F401 os is unused\nFound 1 error.", command="ruff check | tail"),
        call("b", "Write", "ok", file_path=str(machine.repo / "price.py")),
        call("c", "Bash", "1 passed in 0.1s", command="pytest"),
    )
    text = machine.builder("handoff").stdout
    assert "- Earlier, ruff check: failed (files changed after it)\n> F401 os is unused" in text
    assert "- tool: Bash: ruff check | tail (failed)" in text


def test_an_interrupt_is_named_until_the_work_goes_on(machine):
    stop = [("user", "[Request interrupted by user for tool use]")]
    assert brief_of(machine, call("a", "Bash", command="make clean"), stop)["cut_by"] == "person"
    assert "The person interrupted the last turn." in machine.builder("handoff").stdout
    assert brief_of(machine, stop, [("user", "Go on.")])["cut_by"] is None


def codex_brief(machine, *payloads, **header):
    id = "01900000-0000-7000-8000-000000000001"
    rows = [("session_meta", {"id": id, "cwd": str(machine.repo), **header})]
    rows += [("response_item" if "call_id" in each else "event_msg", each) for each in payloads]
    lines = (
        json.dumps({"timestamp": f"2026-01-01T10:00:0{n}Z", "type": kind, "payload": payload})
        for n, (kind, payload) in enumerate(rows)
    )
    machine.write(machine.home / f".codex/sessions/rollout-1-{id}.jsonl", "\n".join(lines) + "\n")
    return machine.builder("handoff", id).stdout


@pytest.mark.parametrize(
    ("end", "said"),
    [
        ({"type": "agent_message", "message": "Up.", "phase": "final_answer"}, "ended its turn"),
        ({"type": "turn_aborted", "reason": "interrupted"}, "The person interrupted"),
        ({"type": "task_complete", "error": {"codex_error_info": "rate_limit"}}, "a rate limit"),
    ],
)
def test_a_call_that_never_ended_does_not_hide_how_the_turn_did(machine, end, said):
    server = {"type": "function_call", "name": "exec_command", "call_id": "a"}
    server["arguments"] = '{"cmd": "npm start"}'
    text = codex_brief(machine, {"type": "user_message", "message": "Go."}, server, end)
    assert said in text and "npm start (no result)" in text


def test_a_subagent_alone_has_its_task_and_its_parent(machine):
    header = {"source": {"subagent": "review"}, "parent_thread_id": "top"}
    text = codex_brief(machine, {"type": "user_message", "message": "Review totals."}, **header)
    for part in ("## Request\n> Review totals.", "session top gave"):
        assert part in text


def test_each_send_that_ran_is_named_and_a_held_one_is_not(machine, session):
    folder = f"cd {machine.repo} && " * 3
    session("claude", id="first").shell(f"{folder}git push origin main")
    brief = brief_of(
        machine,
        call("a", "Bash", "held", True, command=f"{folder}git push origin main"),
        call("b", "Bash", "pull/7", command="git status && gh pr create --fill"),
        call("c", "mcp__chat__send_message", "ok", text="Done"),
        call("d", "Bash", "", command="echo git push"),
        call("e", "Bash", command=f"{folder}npm publish"),
    )
    assert [(send["kind"], send["result"], send["tail"]) for send in brief["sent"]] == [
        ("forge", "passed", "pull/7"),
        ("mcp", "passed", "ok"),
        ("publish", "no result", ""),
    ]
    assert "npm publish (its end is unknown" in machine.builder("handoff").stdout


def test_the_plan_the_open_items_and_the_closing_answer_are_kept(machine):
    plan, answer = "1. Store cents.\n" * 400 + "2. Stop.", "It rounds. " * 200 + "Shall I push?"
    todos = [{"content": "Store", "status": "completed"}, {"content": "Print", "status": "pending"}]
    write_log(
        machine,
        "first",
        ("user", "Go."),
        *call("a", "ExitPlanMode", "User has approved your plan.", plan=plan),
        *call("b", "TodoWrite", "ok", todos=todos),
        ("assistant", [{"type": "text", "text": answer}]),
    )
    brief = machine.json("handoff")
    assert (brief["plan"], brief["answer"]) == (plan, answer)
    assert "## Open to-do items\n- Print (pending)\n\n" in machine.builder("handoff").stdout


def test_an_old_plan_and_an_old_list_say_how_many_requests_came_later(machine):
    brief_of(
        machine,
        call("a", "ExitPlanMode", "User has approved your plan.", plan="Store cents."),
        [("user", "Print them too.")],
        call("b", "TodoWrite", "ok", todos=[{"content": "Print", "status": "pending"}]),
        [("user", "No, drop that.")],
    )
    text = machine.builder("handoff").stdout
    assert "## Approved plan\nRequests that came after this: 2." in text
    assert "## Open to-do items\nRequests that came after this: 1." in text


def test_a_plan_that_is_also_the_request_is_printed_once(machine):
    plan = "Store cents. " * 20 + "Then stop."
    approval = call("a", "ExitPlanMode", "User has approved your plan.", plan=plan)
    write_log(machine, "first", ("user", plan), *approval)
    text = machine.builder("handoff").stdout.partition("## Files changed")[0]
    assert text.count("Then stop.") == 1 and "## Approved plan\n> The request above" in text


def test_requests_stay_whole_within_the_budget_and_a_cut_is_named(machine):
    first, huge = "Round each sum. " * 1000 + "End.", "Start " + "word " * 5000 + "end."
    write_log(machine, "first", ("user", first), ("user", "Dropped."), ("user", huge))
    brief = machine.json("handoff")
    assert (brief["request"], brief["more_requests"]) == (first, 1)
    [later] = brief["later_requests"]
    assert later.startswith("Start") and later.endswith("end.") and "left out]" in later


LIMITS = {
    "claude": {"type": "assistant", "isApiErrorMessage": True, "error": "rate_limit"},
    "codex": {
        "type": "event_msg",
        "payload": {"type": "task_complete", "error": {"codex_error_info": "usage_limit_exceeded"}},
    },
}


@pytest.mark.parametrize("name", LIMITS)
@pytest.mark.parametrize(("at", "state"), [("2999", "waits"), ("2020", "working")])
def test_only_a_limit_of_this_turn_stops_an_open_session(machine, session, name, at, state):
    row = LIMITS[name]
    log = machine.write("log.jsonl", json.dumps({**row, "timestamp": f"{at}-01-01T00:00:00Z"}))
    session(name, id="first").hook("prompt", {"prompt": "Go.", "transcript_path": str(log)})
    assert [each["state"] for each in machine.json("fleet")["sessions"]] == [state]
    assert ("on a rate limit" in machine.start_text("cursor")) == (state == "waits")


@pytest.mark.parametrize("name", LIMITS)
@pytest.mark.parametrize(("began", "cause"), [(0.2, "rate_limit"), (0.6, None)])
def test_a_limit_in_the_second_of_the_prompt_counts_by_its_fraction(machine, name, began, cause):
    row = {**LIMITS[name], "timestamp": "2001-09-09T01:46:40.425Z"}
    log = machine.write("log.jsonl", json.dumps(row))
    assert registry.adapter(name).stalled(str(log), 10**9 + began) == cause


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
