"""Rollouts: forks and code mode from the real Codex, and rarer records from small samples."""

import json
import sys
import time
from pathlib import Path

import pytest

from builder_codex import adapter, app_server, compressed, transcript
from builder_core.harness import BuilderError
from builder_core.harness.runner import Call, Say, Shell, Subagent
from builder_core.harness.transcripts import Position, Tokens
from builder_core.plugin.verify.model import SUMMARY

PARENT, TURN, OWN, LATER = (f"01a2ac7{n}-0000-7000-8000-000000000000" for n in range(4))


def row(kind, **payload):
    return {"timestamp": "2026-12-25T09:04:55.139Z", "type": kind, "payload": payload}


def event(kind, **payload):
    return row("event_msg", type=kind, **payload)


def item(kind, **fields):
    return event("item_completed", item={"type": kind, **fields})


def count(total):
    last = {"input_tokens": 100, "output_tokens": 10}
    info = {"total_token_usage": {"total_tokens": total}, "last_token_usage": last}
    return event("token_count", info=info)


def shell(command):
    arguments = json.dumps({"cmd": command})
    return row(
        "response_item", type="function_call", name="exec_command", call_id="c", arguments=arguments
    )


def result(output):
    return row("response_item", type="function_call_output", call_id="c", output=output)


def story(log, position=None):
    return [
        (t.tool.input, t.tool.output, t.tool.passed) if t.tool else (t.role, t.text)
        for t in transcript.turns(log, position or Position())
    ]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))

    def write(*rows, folder="sessions/2026/12/25", end=".jsonl"):
        path = tmp_path / folder / f"rollout-2026-12-25T09-04-55-{OWN}{end}"
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = (row("session_meta", id=OWN, cwd="/repo"), *rows)
        path.write_text("".join(json.dumps(each) + "\n" for each in rows))
        (log,) = transcript.logs()
        return log

    return write


@pytest.mark.harness
@pytest.mark.slow
def test_real_forks_count_only_their_own_work_and_code_mode_shows_its_calls(real, monkeypatch):
    codex = real("codex", install=False)
    monkeypatch.setenv("CODEX_HOME", codex.rig.env["CODEX_HOME"])
    calls, answer = codex.runner.calls, codex.model._answer

    def forking(action):
        call, *rest = calls(action)
        extra = {"fork_context": True} if isinstance(action, Subagent) else {}
        return [Call(call.name, {**call.arguments, **extra}, call.namespace), *rest]

    def late_for_the_child(body):
        """Codex interrupts a subagent that still runs when its parent ends."""
        reply = answer(body)
        time.sleep(0.5 * ("Child job." in json.dumps(body["input"][-1])))
        return reply

    monkeypatch.setattr(codex.runner, "calls", forking)
    monkeypatch.setattr(codex.model, "_answer", late_for_the_child)
    denied = "echo Permission denied; exit 1"  # Codex writes no completed item for this
    requests = codex.ask("First request.", [Shell(denied), Subagent("Child job."), Say("End.")])
    own_requests = sum(not request.subagent for request in requests)
    script = 'text(await tools.exec_command({cmd: "echo code; exit 2"}))'
    codex.model.load([Call("exec", script), Say("Forked.")])
    parent_id = min(log.id for log in transcript.logs())
    codex.rig.run("codex", "exec", "-m", "gpt-6.3-astra", "fork", parent_id, "Fork request.")

    parent, child, fork = logs = sorted(transcript.logs())
    summaries = [transcript.summarize(log, None) for log in logs]
    assert [s.parent for s in summaries] == [None, parent.id, None]
    spent = (own_requests, 1, len(codex.model.requests) + 1)  # a new model compacts first
    assert [s.tokens for s in summaries] == [Tokens(100 * n, 10 * n) for n in spent]
    assert story(parent)[1] == (denied, "Permission denied\n", False)
    assert story(child) == [("note", "Child job."), ("agent", "done")]
    assert story(fork)[0][0] == "note" and SUMMARY in story(fork)[0][1]
    assert story(fork)[1:] == [
        ("person", "Fork request."),
        ("echo code; exit 2", "code\n", False),
        ("agent", "Forked."),
    ]


@pytest.mark.harness
@pytest.mark.slow
def test_a_real_script_reads_the_same_without_its_completed_items(real, monkeypatch):
    codex = real("codex", install=False)
    monkeypatch.setenv("CODEX_HOME", codex.rig.env["CODEX_HOME"])
    source = """text(await tools.exec_command({cmd: "echo a; exit 2"}));
        text(await tools.exec_command({cmd: 'sleep 9', yield_time_ms: 250}))"""
    codex.model.load([Call("exec", source), Say("End.")])
    codex.rig.run("codex", "exec", "-m", "gpt-6.3-astra", "Go.")
    (log,) = transcript.logs()
    whole, path = story(log), Path(log.path)
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(line for line in lines if '"item_completed"' not in line))
    assert story(log)[0] == whole[1] == ("echo a; exit 2", "a\n", False)
    assert story(log)[1:] == [("sleep 9", None, None)]


@pytest.mark.harness
@pytest.mark.slow
def test_a_real_refusal_gives_its_cause_and_a_real_name_is_the_title(real, monkeypatch):
    codex = real("codex", install=False)
    monkeypatch.setenv("CODEX_HOME", codex.rig.env["CODEX_HOME"])
    for kind in ("usage_limit_reached", "insufficient_quota"):
        codex.model.load([])
        codex.model.refusal = (429, {"error": {"type": kind, "code": kind, "message": "No."}})
        with pytest.raises(BuilderError):
            codex.rig.run("codex", "exec", "Go.")
    causes = [transcript.summarize(log, None).cut_by for log in sorted(transcript.logs())]
    assert causes == ["rate_limit", "credit"]
    monkeypatch.setenv("PATH", codex.rig.env["PATH"])
    named = {"threadId": min(transcript.logs()).id, "name": "Tax"}
    app_server.request("thread/name/set", named, codex.rig.env)
    titles = [transcript.summarize(log, None).title for log in sorted(transcript.logs())]
    assert titles == ["Tax", "Go."]


def test_cached_input_is_not_input(write):
    usage = {"input_tokens": 100, "cached_input_tokens": 60, "cache_write_input_tokens": 15}
    log = write(row("token_usage_record", usage={**usage, "output_tokens": 7}), count(107))
    summary = transcript.summarize(log, None)
    assert (summary.tokens, summary.context_tokens) == (Tokens(25, 7, 60, 15), 100)


def test_a_fork_that_copies_its_history_counts_neither_that_nor_a_repeated_event(write):
    log = write(
        row("session_meta", id=PARENT, cwd="/other"),
        event("task_started", turn_id=TURN),
        event("user_message", message="Old."),
        count(110),
        event("task_started", turn_id=LATER),
        event("user_message", message="New."),
        count(110),
        count(220),
        count(220),
    )
    summary = transcript.summarize(log, None)
    assert (summary.cwd, summary.title, summary.tokens) == ("/repo", "New.", Tokens(100, 10))
    assert story(log) == [("person", "New.")]


def test_counts_of_a_wrong_type_are_skipped_and_never_zero(write):
    log = write(row("token_usage_record", usage={"input_tokens": "many"}))
    summary = transcript.summarize(log, None)
    assert (summary.tokens, summary.skipped) == (None, 1)


def test_hook_text_and_injected_context_are_not_the_person(write):
    log = write(
        row("response_item", type="message", role="user", content=[{"text": "# AGENTS.md"}]),
        item("HookPrompt", fragments=[{"text": "Prove it first."}]),
    )
    assert story(log) == [("note", "Prove it first.")]
    assert transcript.summarize(log, None).title is None


def test_a_long_command_has_no_result_until_it_ends(write):
    rows = [shell("make"), result("Chunk ID: 1\nProcess running with session ID 5\nOutput:\n")]
    position = Position()
    assert story(write(*rows), position) == [("make", None, None)]
    done = item("CommandExecution", id="c", command=["sh", "-c", "make"], exit_code=0)
    assert story(write(*rows, done), position) == [("make", "", True)]


def test_a_call_of_a_killed_turn_does_not_stay_last(write):
    log = write(shell("make"), event("task_started"), event("user_message", message="Go on."))
    assert story(log) == [("make", "", None), ("person", "Go on.")]


def test_an_edit_names_its_files(write):
    log = write(item("FileChange", changes={"/a": {"move_path": "/b"}}, status="completed"))
    (turn,) = transcript.turns(log, Position())
    assert (turn.tool.kind, turn.tool.paths, turn.tool.passed) == ("edit", ("/a", "/b"), True)


def test_a_compressed_rollout_reads_as_the_plain_one(write):
    zstd = pytest.importorskip(compressed._LIBRARY)
    log, position = (
        write(event("user_message", message="Hi."), count(110), end=".jsonl.zst"),
        Position(),
    )
    packed = zstd.compress(Path(log.path).read_bytes())
    Path(log.path).write_bytes(packed)
    summary = transcript.summarize(log, None)
    assert summary.tokens == transcript.summarize(log, summary).tokens == Tokens(100, 10)
    assert story(log, position) == story(log, position) == [("person", "Hi.")]
    assert position.restarted
    for damaged in (packed[:-9], b"rubbish"):
        Path(log.path).write_bytes(damaged)
        assert transcript.summarize(log, None).skipped == 1


def test_with_no_library_a_compressed_rollout_names_that_cause(write, monkeypatch):
    monkeypatch.setitem(sys.modules, compressed._LIBRARY, None)
    with pytest.raises(BuilderError, match="Zstandard"):
        transcript.summarize(write(count(110), end=".jsonl.zst"), None)
    archived = write(count(110), folder="archived_sessions")
    assert transcript.summarize(archived, None).tokens == Tokens(100, 10)


def poll(answer):
    fields = {"type": "function_call", "name": "write_stdin", "arguments": '{"session_id":5}'}
    told = row("response_item", type="function_call_output", call_id="p", output=answer)
    return row("response_item", call_id="p", **fields), told


RUNNING = "Chunk ID: 1\nProcess running with session ID 5\nOutput:\n"


def test_polls_give_a_long_command_its_output_and_its_result(write):
    exited = "Chunk ID: 2\nProcess exited with code 1\nOutput:\nc"
    log = write(shell("make"), result(RUNNING + "a"), *poll(RUNNING + "b"), *poll(exited))
    (call,) = (t.tool for t in transcript.turns(log, Position()) if t.tool.kind == "shell")
    assert (call.output, call.passed, call.cwd) == ("abc", False, "/repo") and call.ended


def hook(kind, log, **fields):
    call = {"tool_name": "Bash", "tool_use_id": "c", "tool_input": {"command": "make"}}
    return adapter.parse(kind, {**call, "transcript_path": log.path, **fields})


def done(code, output):
    return item("CommandExecution", id="c", exit_code=code, aggregated_output=output)


@pytest.mark.parametrize(
    ("rows", "ending"),
    [
        ([result(RUNNING)], None),
        ([result(RUNNING), done(2, "red")], ("red", False, False)),
        ([result(RUNNING), done(1, "..^C")], ("..^C", False, True)),
        ([result(RUNNING), done(-1, "")], ("", False, True)),
        ([result("rejected by user")], ("rejected by user", None, True)),
    ],
)
def test_a_job_never_takes_the_end_of_an_earlier_call_with_its_id(write, rows, ending):
    before = [shell("make"), done(0, "green"), shell("make")]
    start = hook("pre-tool", write(*before))
    write(*before, *rows)
    tool = adapter.finished(start, start.tool.job)
    assert (tool and (tool.output, tool.passed, tool.was_cut)) == ending


def test_a_hook_gets_the_output_from_before_the_last_poll(write):
    rows = [shell("make"), done(0, "FAIL\nlast\n")]
    polled = hook("post-tool", write(*rows), tool_response="last\n")
    adapter.confirm(polled)
    assert (polled.tool.output, polled.tool.passed, polled.tool.job) == ("FAIL\nlast\n", True, "")
    denied = hook("post-tool", write(*rows, shell("make")), tool_response="Permission denied")
    adapter.confirm(denied)
    assert (denied.tool.output, denied.tool.passed) == ("Permission denied", None)


@pytest.mark.parametrize("heading", ["## My request for Codex:", "## My request:"])
def test_the_editors_context_is_not_the_request(write, heading):
    sent = f"# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n{heading}\nSort it.\n"
    log = write(event("user_message", message=sent))
    assert (story(log), transcript.summarize(log, None).title) == (
        [("person", "Sort it.")],
        "Sort it.",
    )


def test_a_name_that_the_person_gave_is_the_title(write, tmp_path):
    log = write(
        event("user_message", message="Hi."), event("thread_name_updated", thread_name="Tax")
    )
    first = transcript.summarize(log, None)
    assert first.title == "Tax"
    names = ((OWN, "Fees"), (OWN, "Rates"), (PARENT, "Other"))
    lines = [json.dumps({"id": thread, "thread_name": name}) for thread, name in names]
    (tmp_path / "session_index.jsonl").write_text("\n".join([*lines, "{cut"]))
    (renamed,) = transcript.logs()
    assert renamed.stamp != log.stamp and transcript.summarize(renamed, first).title == "Rates"


def script(source):
    return row("response_item", type="custom_tool_call", name="exec", call_id="c", input=source)


def printed(*parts, state="completed"):
    parts = (p if isinstance(p, str) else json.dumps(p) for p in parts)
    return [{"text": t} for t in (f"Script {state}\nWall time 0.1 seconds\nOutput:\n", *parts)]


@pytest.mark.parametrize(
    ("source", "parts", "calls"),
    [
        ('tools.exec_command({cmd: "a \\"}\\"\\nb"})', ["red"], [('a "}"\nb', "red", None)]),
        (
            "tools.exec_command({'cmd': 'a'}); tools.exec_command({workdir: 'x', cmd: `b`})",
            [{"exit_code": 1, "output": "red"}, {"exit_code": 0, "output": ""}],
            [("a", "red", False), ("b", "", True)],
        ),
        ("text('tools.exec_command({cmd: `a`})') // tools.exec_command({cmd: 'b'})", [], []),
        ("tools.exec_command({cmd: 'a ' + b})", [{"exit_code": 0, "output": ""}], []),
    ],
)
def test_a_script_with_no_items_shows_the_commands_that_it_spells_out(write, source, parts, calls):
    log = write(script(source), result(printed(*parts)))
    assert [step for step in story(log) if step[0] != source] == calls


def test_a_script_with_no_items_shows_its_patch(write):
    patched = event("patch_apply_end", call_id="exec-1", success=True, changes={"/a": {}})
    log = write(script("tools.apply_patch(p)"), patched, result(printed("{}")))
    assert story(log) == [("/a", "", True)]


def test_a_command_of_a_script_ends_in_a_later_script_and_its_wait(write):
    wait = {"type": "function_call", "name": "wait", "arguments": '{"cell_id":"7"}'}
    log = write(
        script("tools.exec_command({cmd: 'make'})"),
        result(printed({"session_id": 5, "output": "a"})),
        script("tools.write_stdin({session_id: 5})"),
        result(printed(state="running with cell ID 7")),
        row("response_item", call_id="w", **wait),
        row(
            "response_item",
            type="function_call_output",
            call_id="w",
            output=printed({"exit_code": 2, "output": "b"}),
        ),
    )
    assert story(log)[0] == ("make", "ab", False)


def test_a_long_command_that_prints_nothing_ends_by_its_event(write):
    ended = event("exec_command_end", call_id="c", exit_code=0, aggregated_output="")
    assert story(write(shell("make"), result(RUNNING), ended)) == [("make", "", True)]


def test_usage_is_kept_by_model(write):
    models = [row("turn_context", model=name) for name in "ab"]
    log = write(models[0], count(1), count(2), models[1], count(3))
    used = [(u.model, u.tokens) for u in transcript.summarize(log, None).usage]
    assert used == [("a", Tokens(200, 20)), ("b", Tokens(100, 10))]


@pytest.mark.parametrize(("answer", "plan"), [("Implement the plan.", "1. Dig."), ("No.", None)])
def test_only_an_accepted_plan_is_approved(write, answer, plan):
    log = write(item("Plan", text="1. Dig."), event("user_message", message=answer))
    assert [turn.plan for turn in transcript.turns(log, Position())] == [None, plan]


def test_a_to_do_list_comes_from_a_call_or_a_script(write):
    steps = json.dumps({"plan": [{"step": "Dig (deep)", "status": "pending"}]})
    call = row(
        "response_item", type="function_call", name="update_plan", call_id="c", arguments=steps
    )
    for asked in (call, script(f"await tools.update_plan({steps})")):
        (turn,) = transcript.turns(write(asked, result("ok")), Position())
        assert turn.todos == (("Dig (deep)", "pending"),)


@pytest.mark.parametrize(
    ("code", "said", "cause"),
    [
        ("usage_limit_exceeded", "Buy more credits, or wait.", "rate_limit"),
        ("usage_limit_exceeded", "You are out of credits.", "credit"),
        ({"response_too_many_failed_attempts": {"http_status_code": 429}}, "No.", "rate_limit"),
        ("other", "No.", "error"),
    ],
)
def test_an_error_is_the_cause_of_a_cut_until_the_next_turn(write, code, said, cause):
    failed = event("task_complete", error={"message": said, "codex_error_info": code})
    log = write(failed)
    (turn,) = transcript.turns(log, Position())
    assert (turn.text, turn.cut_by, transcript.summarize(log, None).cut_by) == (said, cause, cause)
    assert transcript.summarize(write(failed, event("task_started")), None).cut_by is None
