"""`builder sessions` on logs in Claude Code's shape, most of them damaged in some way."""

import fcntl
import json
import os
import re
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from builder_claude import replies, samples, transcript
from builder_core.harness.transcripts import Log, Position, Tokens
from builder_core.sessions import catalog
from builder_core.sessions.safe_text import safe
from builder_core.text import masking

NOON = "2030-01-15T12:00:00.000Z"


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def reply(number, output=10, block=None, **fields):
    usage = {"input_tokens": 1, "cache_creation_input_tokens": 3, "cache_read_input_tokens": 2}
    message = {
        "id": f"msg_{number:024}",
        "model": "m1",
        "content": [block or {"type": "text", "text": f"reply {number}"}],
        "stop_reason": "tool_use" if block else "end_turn",
        "usage": {**usage, "output_tokens": output},
    }
    return {"message": message, "requestId": f"req_{number}", "type": "assistant", **fields}


def call(number, command):
    block = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": command}}
    return reply(number, block=block)


def result(number, output, **fields):
    return user([{"type": "tool_result", "tool_use_id": f"t{number}", "content": output, **fields}])


class Logs:
    def __init__(self, machine):
        self.machine, self.folder = machine, machine.home / ".claude" / "projects" / "p"
        self.cache = machine.home / ".cache" / "builder"

    def line(self, row, session="s1", **fields):
        own = {"sessionId": session, "cwd": str(self.machine.repo), "timestamp": NOON}
        whole = {"parentUuid": None, **row, **own, **fields}
        return json.dumps(whole, separators=(",", ":")).encode() + b"\n"

    def add(self, name, *rows, **fields):
        """Append rows. Bytes go in as they are."""
        path, session = self.folder / f"{name}.jsonl", name.split("/")[0]
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            for row in rows:
                file.write(row if isinstance(row, bytes) else self.line(row, session, **fields))
        return path

    def listed(self, *words, **options):
        return {s["id"]: s for s in self.machine.json("sessions", "list", *words, **options)}

    def outputs(self, **options):
        return {k: s["tokens"] and s["tokens"]["output"] for k, s in self.listed(**options).items()}

    def found(self, *words, **options):
        hits = self.machine.json("sessions", "search", *words, **options)
        return {hit["id"]: hit["matching_turns"] for hit in hits}


@pytest.fixture
def logs(machine):
    return Logs(machine)


def test_each_request_counts_once_across_rows_readings_subagents_and_forks(logs):
    source = logs.add("s1", user("start"), reply(1, 1), reply(1, 10), reply(2, 1))
    assert logs.outputs() == {"s1": 11}
    logs.add("s1", reply(2, 20))
    logs.add("s1/subagents/agent-a", user("help", isSidechain=True), reply(3, 300))
    logs.add("a-fork", user("start"), reply(1), reply(4, 4000), timestamp="2030-01-15T12:00:00.5Z")
    assert logs.outputs() == {"s1": 330, "a-fork": 4000}
    assert logs.listed()["s1"]["tokens"] == Tokens(3, 330, 6, 9)._asdict()
    source.unlink()
    assert logs.outputs() == {"agent-a": 300, "a-fork": 4010}


def test_what_cannot_be_read_is_counted_and_never_zero(logs, machine):
    whole = logs.line(reply(3, 300))
    odd = [{"type": "new-kind"}, {"type": "user", "message": 7}, user([1, {"type": "text"}])]
    huge = b'{"type":"user","message":"' + b"x" * 50_000_000 + b'"}\n'
    bad = [whole[:150] + b"\n", b"\xff\x00\n", huge, reply(5, "many"), whole[:-30] + whole]
    logs.add("s1", user("start"), reply(1), *odd, *bad, reply(2, 20), whole[:-9])
    logs.add("empty")
    os.mkfifo(logs.folder / "pipe.jsonl")
    listed = logs.listed()
    assert (listed["s1"]["tokens"]["output"], listed["s1"]["skipped"]) == (30, 6)
    assert listed["empty"]["tokens"] is None and listed["empty"]["missing"]["tokens"]
    assert "tokens unknown" in machine.builder("sessions", "list").stdout
    assert "unreadable records" in machine.builder("sessions", "show", "s1").stderr
    logs.add("s1", whole[-9:])
    assert (logs.outputs()["s1"], logs.listed()["s1"]["skipped"]) == (330, 5)


def test_a_log_that_vanishes_after_it_is_listed_has_a_cause(logs, machine, monkeypatch):
    logs.add("s1", user("start"), reply(1))
    path = logs.add("s2", user("start"), reply(2))
    for name in ("XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(machine.home))
    listed = list(transcript.logs())
    monkeypatch.setattr(transcript, "logs", lambda: listed)
    path.unlink()
    sessions, (problem,) = catalog.scan("claude")
    assert {s.id: s.summary.tokens for s in sessions} == {"s1": Tokens(1, 10, 2, 3), "s2": None}
    assert str(path) in str(problem) and "No such file" in problem.cause


def test_search_follows_a_log_that_grows_shrinks_and_vanishes(logs):
    path = logs.add("s1", user("alpha"), call(1, "make beta"))
    assert logs.found("beta") == {"s1": 1}
    logs.add("s1", result(1, "gamma"), reply(2))
    assert logs.found("beta gamma") == logs.found("beta") == logs.found("alpha") == {"s1": 1}
    path.write_bytes(logs.line(user("delta")))
    assert (logs.found("alpha"), logs.found("delta")) == ({}, {"s1": 1})
    assert logs.outputs() == {"s1": None}
    path.unlink()
    assert logs.found("delta") == {}
    with closing(sqlite3.connect(logs.cache / "search.db")) as db:
        assert db.execute("SELECT * FROM turns").fetchall() == []


def test_search_text_is_plain(logs, machine):
    logs.add("s1", user('say "foo-bar" AND NOT near(x) col:val café'))
    for text in ('"foo-bar', "AND NOT", "near(x", "col:val *", "CAFE"):
        assert logs.found(text) == {"s1": 1}, text
    for text in ("foo OR missing", "fo*", '"', os.fsdecode(b"zz\xff")):
        assert logs.found(text) == {}, text
    machine.builder("sessions", "search", " ", code=2)


def test_no_escape_is_printed_and_no_secret_is_stored(logs, machine):
    secret, loud = "ghp_" + "q7" * 18, "\x1b[31mred\x1b[0m\x1b]0;owned\x07 \x9b2J\ud83d"
    rows = user(f"{loud} {secret}"), call(1, f"x --password hunter22 {loud}"), result(1, loud)
    logs.add("s1", *rows, call(2, f"echo {secret}"), cwd=f"/a{loud}\0", gitBranch=loud)
    for words in (["list"], ["show", "s1"], ["search", "red"]):
        for form in ([], ["--json"]):
            printed = machine.builder("sessions", *words, *form).stdout
            assert "red" in printed
            assert not re.search(f"\x1b|\x9b|u001b|31m|owned|hunter22|{secret}", printed)
    for path in logs.cache.glob("s*.db"):
        assert not re.search(b"hunter22|q7q7", path.read_bytes())
        assert path.stat().st_mode & 0o077 == 0


SECRETS = (
    *("-----BEGIN PRIVATE KEY-----\nabc\n-----END", "https://me:pw@host", "x/bot12:abc"),
    *("https://chat.example/hooks/abc", "sk-" + "a" * 20, "AKIA" + "A" * 16, "MY_KEY=abc"),
    *("Cookie: abc", "Bearer abcdefghij", "otp: 123", "a?sig=abc", "x --pass abc", "x -u me:pw"),
    *("mysql -pabc", "twine -p abc", "redis-cli -a abc", "gh secret set A -b abc"),
    *("x --from-literal a=b", "npm login abc", "vercel -t abc"),
    *("eyJabcdefghi.abcdefghij", "x set a.token abc", "IDENTIFIED BY 'abc'", "SECRET_KEY_BASE=a"),
)


def test_the_quick_mask_hides_all_that_the_full_one_does():
    for pattern in masking._BY_FORM + masking._BY_NAME:
        assert any(re.search(pattern, s, re.I) for s in SECRETS), f"add a sample for {pattern}"
    for sample in SECRETS:
        text = f"before\n{sample}\nafter"
        assert safe(text) == masking.mask(text) != text


def test_show_tells_the_person_from_the_harness(logs, machine):
    typed = {"type": "queued_command", "prompt": "also this", "origin": {"kind": "human"}}
    logs.add(
        "s1",
        user("<command-name>/fix</command-name><command-args>it</command-args>"),
        call(1, "false"),
        result(1, "Exit code 1", is_error=True),
        {"type": "attachment", "attachment": typed},
        user("yes, push it", isMeta=True),
        reply(2),
        call(3, "sleep 99"),
    )
    logs.add("s10", user("other"))
    shown = machine.json("sessions", "show", "s1")
    turns = shown["turns"]
    assert [t["role"] for t in turns] == ["person", "tool", "person", "note", "agent", "tool"]
    assert (shown["title"], shown["model"], turns[4]["is_final"]) == ("/fix it", "m1", True)
    assert (turns[1]["tool"]["passed"], turns[5]["tool"]["output"]) == (False, None)
    assert "no result" in machine.builder("sessions", "show", "s1", "--last", "1").stdout
    assert "Give more of the id" in machine.builder("sessions", "show", "s", code=2).stderr
    machine.builder("sessions", "show", "nope", code=1)


def test_filters(logs, machine):
    tree = machine.root / "tree"
    machine.git("worktree", "add", "-q", str(tree))
    logs.add("sub", user("word"), cwd=str(machine.repo / "src"))
    logs.add("tree", user("word"), cwd=str(tree), timestamp="2030-01-20T12:00:00Z")
    logs.add("other", user("word"), cwd=str(machine.new_repo("repo2")))
    assert list(logs.listed("--repo", ".")) == ["tree", "sub"]
    machine.git("worktree", "remove", str(tree))
    assert list(logs.found("word", "--repo", ".")) == ["tree", "sub"]
    assert list(logs.listed("--since", "2030-01-17")) == ["tree"]
    assert set(logs.listed("--until", "2030-01-15", env={"TZ": "UTC"})) == {"sub", "other"}
    assert logs.listed("--harness", "codex") == {}
    for wrong in (["--since", "soon"], ["--harness", "nope"], ["--repo", "nowhere"]):
        machine.builder("sessions", "list", *wrong, code=2)


def test_a_bad_index_is_rebuilt_in_silence(logs, machine):
    logs.add("s1", user("word"), reply(1))
    logs.listed()
    assert not (logs.cache / "search.db").exists()
    logs.found("word")
    for statement in ("", "PRAGMA user_version = 999", "DROP TABLE logs"):
        for path in logs.cache.glob("s*.db"):
            if statement:
                with closing(sqlite3.connect(path)) as db:
                    db.execute(statement)
            else:
                path.write_bytes(path.read_bytes()[:200] + b"\xff" * 9000)
        answer = machine.builder("sessions", "search", "word")
        assert answer.stderr == "" and "16 tokens" in answer.stdout


def test_a_cache_that_cannot_be_written_still_gives_fresh_answers(logs):
    logs.add("s1", user("word"), reply(1))
    logs.found("word")
    for lock in logs.cache.glob("s*.lock"):  # root ignores permissions, but not this
        lock.unlink()
        lock.mkdir()
    before = [path.read_bytes() for path in sorted(logs.cache.glob("s*.db"))]
    logs.add("s2", user("word"), reply(2))
    for env in ({}, {"XDG_CACHE_HOME": "/dev/null/cache"}):
        assert logs.found("word", env=env) == {"s1": 1, "s2": 1}
        assert logs.outputs(env=env) == {"s1": 10, "s2": 10}
    assert [path.read_bytes() for path in sorted(logs.cache.glob("s*.db"))] == before


def test_first_passes_at_once_agree(logs, machine):
    spent = samples.write_logs(machine.home, machine.repo, 21)  # enough to start the workers
    with ThreadPoolExecutor() as pool:
        for listed in pool.map(lambda _: logs.listed(), range(2)):
            counts = (Tokens(**session["tokens"]) for session in listed.values())
            assert Tokens(*map(sum, zip(*counts))) == spent


def test_one_long_log_is_read_in_parts(logs):
    logs.add("s1", user("start"), *(reply(number // 2, 1) for number in range(40_006)))
    assert logs.outputs() == {"s1": 20_003}


def test_a_glance_agrees_with_a_parse(logs):
    decoy = {"type": "tool_use", "id": "t", "name": "x", "input": reply(9, 99)["message"]}
    hour = reply(3)
    hour["message"]["usage"]["cache_creation"] = {"ephemeral_1h_input_tokens": 2}
    for row in (reply(1), reply(2, block=decoy), hour):
        line = logs.line(row)
        seen = replies.skim(line, line.rfind(b'"usage"'))
        assert [seen] == list(replies.requests(json.loads(line)).items())
        assert replies.glance(line, line.rfind(b'"usage"')) == (seen[0], replies.usage(row))


def test_a_locked_index_gives_an_answer_with_progress_on_a_terminal(logs, machine):
    logs.add("s1", user("word"))
    logs.cache.mkdir(parents=True)
    screen, terminal = os.openpty()
    command = [machine.launcher, "sessions", "search", "word"]
    with open(logs.cache / "search.db.lock", "w") as lock:  # the wait makes the pass a slow one
        fcntl.flock(lock, fcntl.LOCK_EX)
        done = subprocess.run(command, env=machine.env, stdout=subprocess.PIPE, stderr=terminal)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as file:
        assert b"Indexing for search" in file.read(4096) and b"s1" in done.stdout


def read(path):
    log = Log("s1", str(path), "", 0)
    return transcript.summarize(log, None), list(transcript.turns(log, Position()))


def tool(number, name, answer=None, is_error=False, **arguments):
    block = {"type": "tool_use", "id": f"t{number}", "name": name, "input": arguments}
    done = {**result(number, "ok", is_error=is_error), "toolUseResult": answer}
    return reply(number, block=block), done


@pytest.mark.parametrize(
    ("after", "is_final"),
    [
        ([], True),
        ([user("thanks")], True),
        ([{"type": "system", "subtype": "stop_hook_summary"}, reply(2)], True),
        ([{"type": "progress"}, call(1, "ls")], False),
        ([user("[Request interrupted by user]")], False),
    ],
)
def test_what_follows_a_text_with_no_stop_reason_says_if_it_was_final(logs, after, is_final):
    old = reply(1)
    old["message"]["stop_reason"] = None
    _, turns = read(logs.add("s1", user("start"), old, *after))
    assert (turns[1].text, turns[1].is_final) == ("reply 1", is_final)


def test_the_title_is_the_first_words_of_the_person_until_a_rename(logs):
    clear = "<command-name>/clear</command-name><command-message>clear</command-message>"
    context = "<ide_opened_file>a.py</ide_opened_file>\n<ide_selection>x</ide_selection>"
    logs.add("s1", user(clear), user("/kit:plan"), user(context))
    logs.add("s1", user(f"{context}\nSort the rows"), reply(1))
    assert logs.listed()["s1"]["title"] == "Sort the rows"
    for name in ("sorting", "a long name " * 9 + "ends"):
        logs.add("s1", {"type": "custom-title", "customTitle": name}, user("more"))
        assert logs.listed()["s1"]["title"] == name


STOP = {"type": "system", "subtype": "stop_hook_summary"}


@pytest.mark.parametrize(
    ("rows", "told"),
    [
        ([result(1, "a.py"), call(1, "ls"), reply(2)], ["a.py", "reply 2"]),
        ([call(1, "ls"), reply(2)], [None, "reply 2"]),
        ([call(1, "ls"), result(1, "a.py"), STOP, STOP], ["a.py", ""]),
    ],
    ids=["result before its call", "lost result", "no closing text"],
)
def test_a_finished_turn_reads_as_finished(logs, machine, rows, told):
    log, position, parts = Log("s1", str(logs.add("s1", user("start"))), "", 0), Position(), []
    for row in rows:
        logs.add("s1", row)
        parts += transcript.turns(log, position)
    for turns in (parts[-2:], read(log.path)[1][1:]):
        assert [turn.tool.output if turn.tool else turn.text for turn in turns] == told
    assert machine.json("handoff", "s1")["finished"]


def test_a_subagent_in_progress_rows_counts_once_and_its_own_log_has_the_last_count(logs, machine):
    def progress(inner):
        return {"type": "progress", "data": {"message": inner, "type": "agent_progress"}}

    early = reply(2, 1)
    early["message"]["model"] = "m2"
    logs.add("s1", user("start"), reply(1), progress(early), progress(early))
    assert (logs.outputs(), logs.listed()["s1"]["model"]) == ({"s1": 11}, "m1")
    logs.add("s1/subagents/agent-a", reply(2, 300), timestamp="2030-01-15T12:00:09Z")
    assert logs.outputs() == {"s1": 310}
    assert machine.json("usage")["total"]["tokens"]["output"] == 310


def test_an_advisor_counts_once_under_its_own_model(logs):
    asked = reply(1)
    asked["message"]["usage"]["iterations"] = [
        {"type": "advisor_message", "model": "m2", "input_tokens": 50, "output_tokens": 700},
        {"type": "message", "input_tokens": 1, "output_tokens": 4},
    ]
    path = logs.add("s1", user("start"), asked)
    first, _ = read(path)
    used = [(each.model, each.tokens.output) for each in first.requests.usage.values()]
    assert (used, first.context_tokens) == ([("m1", 10), ("m2", 700)], 5)
    logs.add("s1", asked)
    assert transcript.summarize(Log("s1", str(path), "", 0), first).tokens.output == 710
    assert logs.outputs() == {"s1": 710}


@pytest.mark.parametrize(
    ("error", "said", "cause"),
    [
        ("billing_error", "No funds", "credit"),
        ("rate_limit", "Wait", "rate_limit"),
        (None, "5-hour limit reached", "rate_limit"),
        ("unknown", "API Error: 500", "error"),
    ],
)
def test_a_cut_lasts_until_the_person_goes_on(logs, error, said, cause):
    stop = reply(2, 0, {"type": "text", "text": said}, isApiErrorMessage=True, error=error)
    stop["message"].update(model="<synthetic>", id="local")
    left = user("<local-command-stdout>Bye</local-command-stdout>")
    summary, turns = read(logs.add("s1", user("start"), reply(1), stop, left))
    assert summary.cut_by == turns[2].cut_by == cause
    assert read(logs.add("s1", user("go on")))[0].cut_by is None


def test_only_approved_plans_and_the_whole_list_of_items(logs):
    path = logs.add(
        "s1",
        user("Do this plan: # One", planContent="# One"),
        *tool(1, "ExitPlanMode", is_error=True, plan="refused"),
        *tool(2, "ExitPlanMode", {"plan": "edited"}, plan="draft"),
        *tool(3, "TodoWrite", todos=[{"content": "old", "status": "pending"}]),
        *tool(4, "TaskCreate", {"task": {"id": "1"}}, subject="read"),
        *tool(5, "TaskCreate", {"task": {"id": "2"}}, subject="write"),
    )
    log, position = Log("s1", str(path), "", 0), Position()
    turns = list(transcript.turns(log, position))
    assert [turn.plan for turn in turns if turn.plan] == ["# One", "edited"]
    assert turns[3].todos == (("old", "pending"),)
    logs.add("s1", *tool(6, "TaskUpdate", taskId="1", status="completed"))
    (turn,) = transcript.turns(log, position)
    assert turn.todos == (("read", "completed"), ("write", "pending"))
