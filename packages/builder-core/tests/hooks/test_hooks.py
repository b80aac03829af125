"""Hook dispatch: detection, bad payloads, the failure log, and off and on."""

import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from builder_core.harness.events import KINDS
from builder_core.plugin import install
from builder_core.soul import text
from support.machine import HARNESSES, context, payload

UNREADABLE = [b"", b"  \n", b'{"session_id": "s', b"[]", b"\xff\xfe{\x00", b"[" * 100_000]


def test_the_soul_is_short_and_has_thirteen_tenets():
    assert len(text.soul()) <= 2896
    assert re.findall(r"^(\d+)\. ", text.soul(), re.M) == [str(n) for n in range(1, 14)]


def test_the_start_text_names_what_does_not_fit():
    given = text.compose("first", {"small": "a", "the big part": "é" * 5000, "last": "b"})
    assert given == "first\n\na\n\nb\n\nLeft out for size: the big part."


@pytest.mark.parametrize("marks", [1, 2])
def test_byte_order_marks_and_crlf_change_nothing(machine, marks):
    raw = json.dumps(payload("claude", "session-start", "resume"), indent=1).replace("\n", "\r\n")
    assert machine.hook("session-start", stdin="\ufeff" * marks + raw + "\r\n") == ""
    assert machine.failures() == []


@pytest.mark.parametrize("harness", HARNESSES)
@pytest.mark.parametrize("raw", UNREADABLE, ids=range(len(UNREADABLE)))
def test_an_unreadable_payload_gives_the_soul_and_the_cause(machine, harness, raw):
    given = machine.start_text(harness, stdin=raw)
    assert given.startswith(text.soul()) and "cannot read" in given.splitlines()[-1]
    assert len(machine.failures()) == 1


@pytest.mark.parametrize("kind", KINDS[2:])
def test_an_unreadable_payload_blocks_only_a_call_that_it_can_stand_for(machine, kind):
    *empty, cut = (machine.hook(kind, stdin=raw) for raw in UNREADABLE[:3])
    assert empty == ["", ""]
    assert '"ask"' in cut if kind == "pre-tool" else cut == ""


def imports_of(machine, kind, fields):
    boot = f"import sys; sys.path += {sys.path!r}; from builder_core.cli import launch; launch()"
    words = ("-I", "-S", "-X", "importtime", "-c", boot, "hook", kind, "--harness", "claude")
    log = machine.run(sys.executable, *words, stdin=json.dumps(fields)).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_a_nudge_for_proof_reads_no_shell_text(machine):
    machine.builder("prove", "--", "true")
    machine.hook("prompt", "claude", {"session_id": "s", "prompt": "Go."})
    machine.write("a.py", "")
    loaded = imports_of(machine, "stop", {"session_id": "s"})
    assert "builder_core.record.turn_facts" in loaded
    assert not loaded & {"re", "typing", "builder_core.checks.runs"}


@pytest.mark.parametrize("tool", ["Bash", "Read", "Edit"])
def test_an_ordinary_call_loads_no_slow_module_and_no_other_adapter(machine, tool):
    given = {"command": "git status"} if tool == "Bash" else {"file_path": "a.py"}
    call = {"session_id": "s", "prompt_id": "p", "tool_name": tool, "tool_input": given}
    machine.hook("post-tool", "claude", call)  # this builds the index of decisions
    for kind in ("pre-tool", "post-tool"):
        loaded = imports_of(machine, kind, call)
        assert "builder_claude.adapter" in loaded
        assert not loaded & {"collections", "contextlib", "re", "sqlite3", "builder_codex"}
    assert machine.failures() == []


def test_the_failure_log_has_a_cap(machine):
    machine.write(machine.state / "hooks.log", "1\tclaude\tstop\told\n" * 10_000)
    for _ in range(3):
        machine.hook("stop", stdin="")
    assert (machine.state / "hooks.log").stat().st_size < 64_000
    assert "cannot read" in machine.failures()[-1]


@pytest.mark.parametrize(
    ("env", "title"),
    [
        ({"BUILDER_HARNESS": "Codex", "CLAUDECODE": "1"}, "Codex CLI"),
        ({"CLAUDECODE": "1"}, "Claude Code"),
        ({"OPENCODE": "1"}, "opencode"),
        ({"CLAUDECODE": "1", "CURSOR_AGENT": "1"}, "Cursor CLI"),
        ({"CLAUDE_PLUGIN_ROOT": "/p"}, None),
        ({"BUILDER_HARNESS": "../x"}, None),
    ],
)
def test_detection_without_the_flag(machine, env, title):
    # The inner shell has a harness's name where two markers need the process tree.
    inner = machine.bin / ("cursor-agent" if "CURSOR_AGENT" in env else "shell")
    inner.symlink_to("/bin/sh")
    script = f'"{machine.launcher}" hook session-start; true'
    given = context(machine.run(inner, "-c", script, stdin="{}", env=env).stdout)
    assert given.startswith(text.soul())
    assert re.findall("^Tools in (.*)", given, re.M) == ([title] if title else [])


@pytest.mark.parametrize(("outer", "inner"), [("claude", "codex"), ("codex", "claude")])
def test_the_innermost_harness_wins(machine, outer, inner):
    for name in (outer, inner):
        shutil.copy("/bin/sh", machine.bin / name)
    script = f"{inner} -c '\"{machine.launcher}\" hook session-start; true'; true"
    env = {"CLAUDECODE": "1", "CODEX_THREAD_ID": "t"}
    given = context(machine.run(outer, "-c", script, stdin="{}", env=env).stdout)
    assert text.mapping(inner) in given


def test_a_new_adapter_package_is_found_and_a_broken_one_stops_no_other(machine):
    install.write(str(machine.root / "plugin"))
    machine.launcher = machine.root / "plugin/bin/builder"
    packages = machine.root / "plugin/packages"
    shutil.copytree(packages / "builder-codex/src/builder_codex", packages / "n/src/builder_new")
    machine.write(packages / "b/src/builder_broken/adapter.py", "raise RuntimeError('no')")
    assert machine.start_text("new").startswith(text.soul())
    assert text.mapping("claude") in machine.start_text("claude")


def test_an_adapter_with_only_project_files_is_skipped_or_explained(machine):
    package = machine.root / "more/builder_plain"
    machine.write(package / "adapter.py", 'NAME, TITLE = "plain", "Plain IDE"')
    machine.env["PYTHONPATH"] = package.parent
    for command in ("install", "uninstall", "doctor", "verify"):
        said = machine.tooling(command, "plain", code=2).stderr
        assert "no plugin for Plain IDE" in said and "`builder sync`" in said
    reports = json.loads(machine.tooling("doctor", "--json", code=1).stdout)["harnesses"]
    assert [report["harness"] for report in reports] == HARNESSES
    start = machine.tooling("hook", "session-start", "--harness", "plain", stdin="{}")
    assert start.stdout.startswith(text.soul()) and machine.failures() == []
    (machine.repo / "packages/builder-core").mkdir(parents=True)
    assert "plain" not in machine.tooling("dev", "generate").stdout


def test_off_in_a_repository_covers_its_worktrees_and_no_other(machine):
    other, worktree = machine.new_repo("other"), machine.root / "worktree"
    machine.git("worktree", "add", "-q", worktree)
    assert str(machine.repo) in machine.builder("off").stdout
    assert machine.start_text() == machine.start_text(fields={"cwd": str(worktree)}) == ""
    assert machine.start_text(fields={"cwd": str(other)})
    assert machine.git("status", "--porcelain", "--ignored") == ""
    assert machine.builder("on", cwd=worktree).stdout == "builder is on.\n"
    assert machine.start_text()


def test_off_everywhere_needs_on_everywhere(machine):
    machine.builder("off", "--everywhere")
    assert machine.start_text() == machine.start_text(env={"PATH": ""}) == ""
    assert "builder on --everywhere" in machine.builder("on", code=1).stdout
    machine.builder("on", "--everywhere")
    assert machine.start_text()


def test_state_is_private_and_honours_its_variables(machine):
    for variable, place in (("BUILDER_HOME", "a"), ("XDG_CONFIG_HOME", "b/builder")):
        machine.builder("off", env={variable: machine.root / place[0]})
        assert (machine.root / place).stat().st_mode & 0o777 == 0o700
        assert (machine.root / place / "off").is_dir()


def test_after_pre_compact_the_next_hook_that_informs_gives_the_start_text_once(machine):
    def told(kind, **fields):
        return context(machine.hook(kind, "claude", fields))

    assert told("pre-compact") == told("pre-compact", agent_id="helper") == ""
    assert told("pre-tool") == told("post-tool", session_id="another") == ""
    assert told("post-tool", hook_event_name="PostToolUseFailure") == ""
    assert told("post-tool").count(text.soul()) == 1
    assert told("prompt") == ""
    assert told("prompt", agent_id="helper").startswith(text.subagent_rules())
    for source in ("compact", "resume"):
        told("pre-compact")
        assert told("session-start", source=source).count(text.soul()) == 1
        assert told("prompt") == ""
    assert machine.failures() == []


def test_a_locked_ledger_drops_only_the_parts_that_need_it(machine):
    machine.builder("goal", "--for", "Nurses", "--outcome", "Swap a shift")
    with closing(sqlite3.connect(machine.ledger, isolation_level=None)) as holder:
        holder.execute("PRAGMA locking_mode = EXCLUSIVE")
        holder.execute("BEGIN EXCLUSIVE")
        given = machine.start_text("codex")
    assert given.startswith(text.soul()) and text.mapping("codex") in given
    assert "in place of the word builder" in given and "Nurses" not in given
    assert given.count("could not start in full") == 1


def test_the_soul_and_the_setup_step_each_have_a_switch(machine):
    machine.builder("goal", "--for", "Nurses", "--outcome", "Swap a shift")
    machine.builder("off", "setup")
    given = machine.start_text()
    assert given.startswith(text.soul()) and "builder answer" not in given
    machine.builder("on", "setup")
    machine.builder("off", "soul")
    given = machine.start_text()
    assert text.soul() not in given and "builder answer" in given and "Nurses" in given
    assert text.subagent_rules() not in context(machine.hook("subagent-start"))


def test_no_hook_lets_git_fetch_for_a_partial_clone(machine, tmp_path):
    seen = tmp_path / "seen"
    script = f'#!/bin/sh\necho "$GIT_NO_LAZY_FETCH" >> {seen}\nexec {shutil.which("git")} "$@"\n'
    machine.write(tmp_path / "spy/git", script).chmod(0o755)
    path = f"{tmp_path / 'spy'}:{machine.env['PATH']}"
    fields = json.dumps({"session_id": "s", "cwd": str(machine.repo), "prompt": "Go."})
    machine.builder("hook", "prompt", "--harness", "codex", stdin=fields, env={"PATH": path})
    assert set(seen.read_text().splitlines()) == {"1"}
