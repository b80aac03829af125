"""`builder fleet`, and the hooks that tell it about each agent session."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from builder_core.harness import registry
from builder_core.plugin import install
from builder_core.presence import sessions as presence
from support.machine import HARNESSES, ROOT, payload

PUSH = "git push origin main"
AS_CODEX = {"CODEX_SESSION_ID": "s1"}
PARTS = ["--goal", "Sign-in returns", "--context", "a\n\x1b[2Jb", "--done-means", "a test"]


def listed(machine, *keys, **options):
    rows = machine.json("fleet", **options)["sessions"]
    return [tuple(row[key] for key in keys) if keys[1:] else row[keys[0]] for row in rows]


def files(machine):
    return sorted((machine.home / ".cache/builder/presence").iterdir())


def change_host(machine, **changes):
    for path in files(machine):
        fields = json.loads(path.read_text("utf-8"))
        path.write_text(json.dumps({**fields, "host": {**fields["host"], **changes}}), "utf-8")


@pytest.fixture
def known(machine, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(machine.home / ".cache"))
    return presence.known


@pytest.fixture
def process(machine):
    """`process("codex", "s1", "prompt")` is a program of that name which has run those hooks."""
    started = []

    def start(harness, id, *kinds, cwd=None, words=("run",)):
        if not (machine.bin / harness).exists():
            shutil.copy("/bin/sh", machine.bin / harness)
        fields = json.dumps({"session_id": id, "cwd": str(cwd or machine.repo), "prompt": "Go."})
        hook = f"echo '{fields}' | '{machine.launcher}' hook %s --harness {harness} >/dev/null\n"
        script = machine.write(
            machine.root / id / words[0], "".join(hook % k for k in kinds) + "echo up; read _"
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(
            subprocess.Popen([harness, *words], cwd=script.parent, env=machine.env, **pipes)
        )
        started[-1].stdout.readline()
        return started[-1]

    yield start
    for each in started:
        each.communicate()


def test_with_no_session_it_says_so(machine):
    assert "No agent session is live" in machine.builder("fleet").stdout
    assert machine.json("fleet") == {
        "sessions": [],
        "shared_checkouts": [],
        "matchblox": {"sessions": None, "cause": "matchblox is not on PATH"},
    }


def test_each_start_goes_to_the_ledger_and_a_later_hook_adds_the_model(machine):
    start = {**payload("claude", "session-start", "resume"), "cwd": str(machine.repo)}
    start.pop("model", None)
    machine.hook("session-start", fields=start)
    for _ in range(2):
        machine.hook("stop", fields={**start, "model": "m"})
    rows = machine.sql("SELECT repository, data FROM records WHERE kind = 'session' ORDER BY at")
    facts = {"harness": "claude", "id": start["session_id"], "cwd": str(machine.repo)}
    assert [(place, json.loads(data)) for place, data in rows] == [
        (str(machine.repo), {**facts, "transcript": start["transcript_path"], "model": model})
        for model in (None, "m")
    ]


def test_a_record_that_the_ledger_refuses_is_written_later(machine):
    with machine.sandbox():
        assert "Tools in Claude Code" in machine.start_text()
    machine.hook("stop")
    assert machine.sql("SELECT topic FROM records WHERE kind = 'session'") == [("claude s1",)]


@pytest.mark.parametrize("harness", HARNESSES)
def test_a_held_call_waits_for_the_person_until_they_speak(machine, session, harness):
    agent = session(harness)
    agent.say("Push it.")
    assert listed(machine, "harness", "state", "live", "branch") == [
        (harness, "working", True, "main")
    ]
    agent.shell(PUSH)
    if not registry.adapter(harness).ASKS:  # a dialog would stop the agent
        agent.shell("ls")
        agent.hook("stop", {})
    assert listed(machine, "state", "waits_for") == [("waits", "a yes for a held call")]
    agent.say("No, leave it.")
    agent.hook("stop", {"generation_id": "next"})
    assert listed(machine, "state") == ["idle"]
    agent.hook("session-end", {})
    assert listed(machine, "state") == machine.failures() == []


def test_a_yes_from_the_terminal_ends_the_wait_at_the_next_try(machine, session):
    agent = session()
    agent.shell(PUSH)
    machine.builder("rules", "add", "allow", "push", "*")
    assert agent.passes(PUSH) and listed(machine, "state") == ["working"]


@pytest.mark.parametrize(
    ("harness", "tool", "after"),
    [("claude", "AskUserQuestion", "working"), ("codex", "request_user_input_async", "waits")],
)
def test_a_question_waits_whatever_a_subagent_does(machine, session, harness, tool, after):
    agent = session(harness)
    agent.hook("pre-tool", {"tool_name": tool, "model": "big"})
    session(harness, subagent="a1").hook("pre-tool", {"cwd": "/", "model": "small"})
    assert listed(machine, "waits_for", "cwd", "model") == [
        ("an answer to a question", str(machine.repo), "big")
    ]
    agent.hook("post-tool", {"tool_name": tool})
    assert listed(machine, "state") == [after]


def test_those_that_wait_come_first_and_a_shared_checkout_gets_a_warning(machine, process, session):
    worktree = machine.root / "worktree"
    machine.git("worktree", "add", "-q", "-b", "export", worktree)
    (machine.repo / "sub").mkdir()
    asks = session("claude", id="asks")
    asks.say("Push it.")
    asks.shell(PUSH)
    process("codex", "busy", "prompt", cwd=worktree)
    assert machine.json("fleet")["shared_checkouts"] == []
    process("codex", "rests", "session-start", cwd=machine.repo / "sub")
    assert listed(machine, "id", "branch") == [
        ("asks", "main"),
        ("busy", "export"),
        ("rests", "main"),
    ]
    said = machine.builder("fleet").stdout
    assert said.startswith("Waits for you\n  claude asks\n    needs a yes")
    assert (
        f"Warning: 2 sessions share the checkout {machine.repo}: claude asks, codex rests" in said
    )


def test_a_killed_session_leaves_the_list_and_stays_known_for_a_day(machine, process, known):
    killed = process("claude", "s1", "session-start", "prompt")
    killed.kill()
    killed.wait()
    assert listed(machine, "id") == known("/elsewhere") == []
    machine.hook("prompt", fields={"session_id": "s2", "cwd": "/"})
    (found,) = known(str(machine.repo))
    assert (found.state, found.is_live, found.is_unfinished) == ("working", False, True)
    for path in files(machine):
        os.utime(path, (0, time.time() - 25 * 3600))
    assert [each.id for each in known()] == ["s2"]
    machine.hook("prompt", fields={"session_id": "s2"})
    assert len(files(machine)) == 1


def test_a_reused_pid_is_not_the_session_and_a_hidden_one_is_unknown(machine):
    machine.hook("prompt")
    change_host(machine, born="1")
    assert listed(machine, "id") == []
    change_host(machine, space="another")
    ((live, causes),) = listed(machine, "live", "causes")
    assert live is None and "sandbox" in causes["live"]


def test_a_new_session_in_the_same_process_replaces_an_idle_one(machine):
    for id in ("before", "after"):
        machine.hook("session-start", fields={"session_id": id})
    assert listed(machine, "id") == ["after"]


def test_a_shared_service_proves_only_recent_work(machine, process):
    process("codex", "s1", "prompt", words=["app-server"])
    assert listed(machine, "live") == [True]
    os.utime(files(machine)[0], (0, time.time() - 3600))
    assert listed(machine, "live") == [None]
    assert "possibly closed: it runs in a shared service" in machine.builder("fleet").stdout


def test_a_daemon_with_no_open_terminal_holds_no_idle_session(machine, process):
    # Under this name, a real Codex on the same machine is not taken for the terminal.
    install.write(str(machine.root / "plugin"))
    machine.launcher = machine.root / "plugin/bin/builder"
    adapter = machine.root / "plugin/packages/builder-codex/src/builder_codex/adapter.py"
    adapter.write_text(adapter.read_text("utf-8") + "PROGRAMS = ('its-terminal',)\n", "utf-8")
    process("codex", "s1", "session-start", words=["app-server", "--managed-daemon"])
    assert listed(machine, "id") == []
    process("its-terminal", "none")
    assert listed(machine, "id", "live") == [("s1", None)]


@pytest.mark.parametrize("content", ["", '{"id": "s', "[]", '{"host": 7, "wait": 1, "state": []}'])
def test_a_damaged_file_is_skipped_and_the_next_hook_repairs_it(machine, content):
    machine.hook("prompt")
    files(machine)[0].write_text(content, "utf-8")
    assert listed(machine, "id") == []
    machine.hook("prompt")
    assert listed(machine, "state") == ["working"] and machine.failures() == []


@pytest.mark.parametrize("kind", ["pre-tool", "post-tool", "session-end"])
def test_the_quick_hooks_import_nothing_slow(machine, kind):
    code = (
        "import glob, sys; sys.path[:0] = glob.glob(sys.argv.pop(1) + '/packages/*/src')\n"
        "from builder_core.cli import main; main(); print(*sys.modules)"
    )
    call = json.dumps({"session_id": "s1", "tool_name": "Read"})
    words = ("hook", kind, "--harness", "claude")
    loaded = machine.run("python3", "-I", "-S", "-c", code, ROOT, *words, stdin=call).stdout.split()
    assert files(machine) and "builder_core.hooks.dispatch" in loaded
    assert not {"sqlite3", "typing", "json", "builder_core.system.process"}.intersection(loaded)


def test_a_role_from_a_sandbox_reaches_the_list(machine, session):
    agent = session()
    agent.say("Go.")
    ((role, context, causes),) = listed(machine, "role", "context", "causes")
    assert role is None and context["percent"] is None and causes["role"] and causes["context"]
    with machine.sandbox():
        machine.builder("fleet", "role", "export\x1b[2J", "--lane", "export/", env=AS_CODEX)
    agent.finish()
    assert listed(machine, "lane", "own", env=AS_CODEX, cwd=machine.home) == [("export/", True)]
    assert "  export [2J: codex s1\n" in machine.builder("fleet").stdout
    assert "Ask the agent" in machine.builder("fleet", "role", "export", code=1).stderr


def test_without_a_variable_the_process_tree_names_the_session(machine, session):
    session("cursor").say("Go.")
    said = machine.builder("fleet", "--json", "role", "docs", env={"CURSOR_AGENT": "1"}).stdout
    assert json.loads(said) == {"harness": "cursor", "id": "s1", "role": "docs", "lane": None}


def test_a_damaged_ledger_costs_only_the_roles(machine):
    machine.write(machine.ledger, "not a database" * 100)
    machine.hook("prompt")
    assert "damaged" in listed(machine, "causes")[0]["role"]


def test_a_brief_has_four_parts_and_git_does_not_show_it(machine):
    assert "--do-not-touch" in machine.builder("fleet", "brief", *PARTS, code=2).stderr
    words = ("fleet", "brief", *PARTS, "--do-not-touch", "export/", "--to", "../login")
    first, second = (Path(machine.json(*words, env=AS_CODEX)["path"]) for _ in range(2))
    assert first != second and first.parent == machine.repo / ".builder/briefs"
    text = first.read_text("utf-8")
    assert text.count("\n## ") == 4 and "codex session s1" in text and "\x1b" not in text
    assert machine.git("status", "--porcelain") == ""
    shutil.rmtree(first.parent)
    first.parent.symlink_to(machine.home)
    assert "A link" in machine.builder(*words, code=1).stderr


def test_matchblox_rows_stand_beside_the_sessions(machine):
    def matchblox(answer):
        machine.program(
            "matchblox", f"[ $1 = --help ] && echo '  sessions  list' && exit\n{answer}"
        )

    rows = [{"name": "a", "word": "idle"}, {"name": "b", "word": "asks", "context_pct": 41}, {}]
    matchblox(f"echo '{json.dumps(rows)}'")
    assert "In matchblox\n  b: asks, context 41%\n" in machine.builder("fleet").stdout
    assert machine.json("fleet")["matchblox"]["sessions"] == [rows[1], rows[2], rows[0]]
    matchblox("echo nonsense")
    assert "Left out: matchblox gave no clear answer" in machine.builder("fleet").stdout
