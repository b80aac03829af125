"""Sends that a call reaches by a detour. The text is data for the guard, and never runs."""

import hashlib

import pytest

from builder_claude import adapter as claude
from builder_codex import adapter as codex
from builder_copilot import adapter as copilot
from builder_core.guards import inspection
from builder_core.guards.reading import Reading
from builder_core.harness.events import Tool
from support import classifying

PUSH = f"push {classifying.WIDGETS}#fix"


@pytest.fixture
def sends(machine, monkeypatch):
    classifying.enter(machine, monkeypatch)
    machine.git("branch", "fix")

    def of(tool):
        reading = Reading(tool, str(machine.repo))
        assert reading.problem is None
        found = inspection.concerns(reading, "claude")
        return [f"{each.send.kind} {each.send.destination}" for each in found]

    return of


@pytest.mark.parametrize(
    "text",
    [
        "rtk proxy git push origin fix",
        "pwsh -NoLogo -Command git push origin fix",
        "powershell.exe -c 'if ($ok) { & git.exe push origin fix }'",
        "echo 'git push origin fix' | pwsh -Command -",
        "cmd.exe /C 'git status && git push origin fix'",
        "wsl -d Debian git push origin fix",
        "wsl.exe -e bash -lc 'git push origin fix'",
        "${DRY_RUN:+echo} git push origin fix",
        "${DRY:+echo} $MORE timeout 9 git push origin fix",
        "for step in 'git fetch' 'git push origin fix'; do $step; done",
        "all=('ls' 'git push origin fix'); for c in \"${all[@]}\"; do bash -c \"$c\"; done",
        "printf 'ls\\ngit push origin fix\\n' | while IFS= read -r c; do eval \"${c}\"; done",
        "while read name c; do $c; done <<< 'last git push origin fix'",
        "while IFS=, read name c; do $c; done <<< 'the last,git push origin fix'",
        "echo 'git push origin fix' | xargs sudo",
        "printf 'ls\\ngit push origin fix\\n' | xargs -I% sh -c %",
        "printf 'ls\\ngit push origin fix\\n' | xargs -L 1 env",
        "echo \"'git push origin fix' ls\" | xargs -n1 sh -c",
        "echo push origin fix | xargs git",
        "gawk 'END { system (\"git push origin fix\") }' log",
        "awk 'BEGIN { \"git push origin fix\" | getline out }'",
        "awk '{ print | \"git push origin fix\" }'",
        "bits[1 << n]+=1\ngit push origin fix",
        "bits[$(git push origin fix)<<2]=1",
        "odd[; git push origin fix",
    ],
)
def test_a_push_is_found_once(sends, text):
    assert sends(Tool("shell", command=text)) == [PUSH]


@pytest.mark.parametrize(
    "text",
    [
        "pwsh -c 'Get-ChildItem | % { Write-Host \"a; git push origin fix\" }'",
        "wsl --list --verbose",
        "$EDITOR deploy.sh",
        "for c in 'git push origin fix'; do echo $c; done",
        "while read c; do $LOG \"$c\"; done <<< 'git push origin fix'",
        "echo 'git push origin fix' | xargs echo",
        "printf 'echo\\ngit push origin fix\\n' | xargs env",
        'awk \'$1 == "a" || "git push origin fix" == $2 { getline; print }\'',
        "cat a[i<<1]\ngit push origin fix\n1]",
        "repo-tool mirror https://git.example.com/a.git ./a.git",
        "repo-tool mirror --depth 1 https://git.example.com/a.git",
        "repo-tool mirror ./a.git http://localhost:3000/a.git",
        "repo-tool mirror --dry-run ./a.git https://git.example.com/a.git",
    ],
)
def test_a_like_call_that_sends_nothing_passes(sends, text):
    assert sends(Tool("shell", command=text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "repo-tool replicate --all https://one.example.com/a.git https://two.example.com/b.git",
        "repo-sync . https://two.example.com/b.git",
        "repo-tool mirror --to https://two.example.com/b.git --from ./a.git",
    ],
)
def test_a_copy_names_its_target(sends, text):
    assert sends(Tool("shell", command=text)) == ["copy two.example.com/b.git"]


def test_a_value_that_awk_joins_on_is_unknown(machine, monkeypatch):
    classifying.enter(machine, monkeypatch)
    tool = Tool("shell", command="""awk '{ system("git push origin " $1) }' branches""")
    (found,) = inspection.concerns(Reading(tool, str(machine.repo)), "claude")
    assert not found.send.exact


STARTS = "const cp = require('child_process'); cp.spawn('git', ['push', 'origin', 'fix'])"


@pytest.mark.parametrize(
    ("adapter", "name", "arguments", "expected"),
    [
        (claude, "Artifact", {"file_path": "a.html"}, "mcp claude/Artifact"),
        (claude, "Artifact", {"action": "delete_asset"}, "mcp claude/Artifact"),
        (claude, "Artifact", {"action": "read"}, None),
        (claude, "RemoteTrigger", {"action": "run"}, "mcp claude/RemoteTrigger"),
        (claude, "RemoteTrigger", {"action": "list_runs"}, None),
        (claude, "Projects", {"method": "project_write"}, "mcp claude/Projects"),
        (claude, "Projects", {"method": "project_search"}, None),
        (claude, "Agent", {"isolation": "remote"}, "mcp claude/Agent"),
        (claude, "Agent", {"isolation": "worktree"}, None),
        (claude, "SendUserFile", {"files": ["a.pdf"]}, "mcp claude/SendUserFile"),
        (copilot, "create_pull_request", {"title": "Fix"}, "mcp copilot/create_pull_request"),
        (codex, "js_repl", STARTS, PUSH),
        (codex, "mcp__node_repl__js", {"code": STARTS}, PUSH),
        (codex, "mcp__node_repl__js", {"code": "console.log('git push origin fix')"}, None),
        (claude, "mcp__ide__executeCode", {"code": "os.system('git push origin fix')"}, PUSH),
        (claude, "mcp__local__run", {"code": "git push origin fix", "language": "bash"}, PUSH),
        (claude, "mcp__serena__replace_body", {"code": STARTS}, None),
        (claude, "mcp__crm__convert_lead", {}, "mcp crm/convert_lead"),
        (claude, "mcp__gitea__rebase_pull_request", {}, "mcp gitea/rebase_pull_request"),
        (claude, "mcp__gitlab__unapprove_mr", {}, "mcp gitlab/unapprove_mr"),
        (claude, "mcp__units__convert_length", {}, None),
    ],
)
def test_each_tool_that_sends_reaches_the_guard(sends, adapter, name, arguments, expected):
    event = adapter.parse("pre-tool", {"tool_name": name, "tool_input": arguments})
    assert sends(event.tool) == ([expected] if expected else [])


def test_a_rule_covers_one_built_in_tool_but_no_key_in_its_file(machine, session):
    agent = session("claude")
    page, file = ("Artifact", {"file_path": "a.html"}), ("SendUserFile", {"files": ["a.pdf"]})
    assert agent._call(*page)[0] == "ask"
    machine.builder("rules", "add", "allow", "mcp", "claude/Artifact")
    assert agent._call(*page) == (None, "") and agent._call(*file)[0] == "ask"
    machine.write("a.html", "<p>\n" + "gh" + "p_" + hashlib.sha256(b"a").hexdigest()[:36])
    decision, reason = agent._call(*page)
    assert decision == "ask" and "a.html" in reason


def test_code_that_starts_too_many_commands_is_held(session):
    code = "".join(f"os.system('echo {n}');" for n in range(300))
    decision, reason = session("claude").shell(f'python3 -c "{code}"')
    assert decision == "ask" and "more than 200 commands" in reason
