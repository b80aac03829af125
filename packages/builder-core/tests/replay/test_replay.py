import itertools
import json
import shlex
from datetime import datetime, timedelta

import pytest

GREEN = "..\n2 passed in 0.01s\n"
RED = "FAILED test_a.py::test_a - assert 1 == 2\n1 failed, 1 passed in 0.02s\n"
PUSH = "git push https://git.example.invalid/acme/shop.git main"
ANSWER = ("assistant", "Done.")


def ask(text="Change it"):
    return ("user", text)


def shell(command, output="", failed=False):
    return ("Bash", {"command": command}, output, failed)


def edit(path="app.py", failed=False):
    return ("Edit", {"file_path": str(path), "old_string": "a", "new_string": "b"}, "", failed)


def log(machine, *entries, name="s1", start=0, cwd=None, parent=None, branch=None):
    """Write a Claude Code log with one entry a minute."""
    rows, minutes = [], itertools.count(start)

    def add(role, content):
        common = {"sessionId": parent or name, "cwd": str(cwd or machine.repo)}
        message = {"role": role, "content": content, "model": "m", "usage": {"input_tokens": 1}}
        row = {"type": role, "timestamp": at, "isSidechain": bool(parent), "message": message}
        rows.append({**common, **row, "gitBranch": branch})

    for entry in entries:
        at = f"{datetime(2026, 1, 5) + timedelta(minutes=next(minutes)):%Y-%m-%dT%H:%M:%S}.250Z"
        if len(entry) == 2:
            add(entry[0], [{"type": "text", "text": entry[1]}])
            continue
        tool, arguments, output, failed = entry
        key = f"call{len(rows)}"
        add("assistant", [{"type": "tool_use", "id": key, "name": tool, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": key, "content": output, "is_error": failed}
        add("user", [result])
    folder = machine.home / ".claude/projects/shop" / (f"{parent}/subagents" if parent else "")
    return machine.write(folder / f"{name}.jsonl", "".join(json.dumps(r) + "\n" for r in rows))


def counts(machine, *words):
    found = machine.json("replay", *words)
    return tuple(found[key] for key in ("calls", "held", "turns", "nudged"))


def snapshot(machine):
    paths = (path for top in (machine.home, machine.repo) for path in top.rglob("*"))
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    ("calls", "action"),
    [
        ([edit()], "nudge"),
        ([edit(), shell("pytest -q | tail -2", GREEN)], "quiet"),
        ([edit(), shell("pytest -q | tail -2", RED)], "notice"),
        ([edit(), shell("pytest -q | grep -c x", "0")], "nudge"),
        ([edit(), shell("ruff check .", "All checks passed!")], "nudge"),
        ([edit(), shell("pytest", GREEN), edit()], "nudge"),
        ([edit(), shell("pytest", GREEN), edit("README.md")], "quiet"),
        ([edit(), shell("pytest", GREEN), edit(failed=True)], "quiet"),
        ([edit(), shell("pytest", GREEN), shell("git commit -am x")], "quiet"),
        ([edit(), shell("builder prove -- ./smoke", "proved")], "quiet"),
        ([edit(), shell("pytest", GREEN), shell("rm -rf dist .venv")], "quiet"),
        ([edit(), shell("pytest", GREEN), shell("rm old.py")], "nudge"),
        ([shell("sed -i s/a/b/ app.py && pytest", GREEN)], "quiet"),
        ([shell("pytest && sed -i s/a/b/ app.py", GREEN)], "nudge"),
        ([shell("python3 - <<'E'\np = 'app.py'\nopen(p, 'w').write('x')\nE")], "nudge"),
        ([shell("python3 -c \"print(open('app.py').read())\"")], None),
        ([edit("/elsewhere/plan.py"), edit("notes.md"), shell("ls > /dev/null")], None),
    ],
)
def test_a_turn_gets_the_answer_of_the_stop_gate(machine, calls, action):
    log(machine, ask(), *calls, ANSWER)
    turns = machine.json("replay", "--cases")["cases"]["turns"]
    assert [turn["action"] for turn in turns] == ([action] if action else [])


def test_a_turn_that_the_person_cut_short_gets_no_nudge(machine):
    log(machine, ask(), edit(), ask("Stop"), ANSWER, ask(), edit(), ANSWER, ask("Why?"), ANSWER)
    assert counts(machine) == (2, 0, 2, 1)


def test_a_subagent_works_in_the_turn_of_its_parent(machine):
    log(machine, ask(), edit(), *[ANSWER] * 4, ask(), edit(), ANSWER)
    log(machine, ask(), shell("pytest", GREEN), shell(PUSH), name="agent-a", parent="s1", start=2)
    assert counts(machine) == (4, 1, 2, 1)


def test_the_history_in_a_fork_counts_once(machine):
    history = (ask(), edit(), shell(PUSH), ANSWER)
    log(machine, *history)
    log(machine, *history, ask(), shell("ls"), ANSWER, name="fork")
    assert counts(machine) == (3, 1, 1, 1)


def test_holds_follow_the_rules_of_the_person(machine):
    message = ("mcp__slack__post_message", {"channel": "dev", "text": "hi"}, "", False)
    log(machine, ask(), shell(PUSH), shell("npm publish"), message, shell("git status"), ANSWER)
    assert machine.json("replay")["held_by_kind"] == {"push": 1, "publish": 1, "mcp": 1}
    machine.builder("rules", "add", "allow", "push", "*")
    machine.builder("rules", "add", "deny", "publish", "*")
    found = machine.json("replay")
    assert (found["held_by_kind"], found["allowed"], found["refused"]) == ({"mcp": 1}, 1, 1)


def left_by_the_preset(machine):
    calls = machine.json("replay", "--cases")["cases"]["calls"]
    return [call["command"] for call in calls if call["held_with_preset"]]


@pytest.mark.parametrize("is_gone", [False, True])
def test_the_preset_judges_a_send_on_the_branch_of_its_day(machine, is_gone):
    machine.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    folder = "/gone/shop" if is_gone else machine.repo
    routine = [
        shell("gh api repos/acme/shop/pulls/7/comments/1/replies -f body=Done"),
        shell("git push", "To github.com:acme/shop.git\n"),
        shell(f"git -C {folder} push --force-with-lease"),
        shell("gh pr create --fill"),
    ]
    asked = ["gh pr merge 7", "gh pr comment 1 -R other/shop -b Hi", f"git -C {folder}2 push"]
    log(machine, ask(), *routine, *map(shell, asked), cwd=folder, branch="prices")
    log(machine, ask(), shell("git push -q"), name="s2", start=60, cwd=folder, branch="main")
    log(machine, ask(), shell("git push -v"), name="s3", start=90, cwd=folder)
    assert sorted(left_by_the_preset(machine)) == sorted([*asked, "git push -q", "git push -v"])
    advice = "9 without the everyday preset, and 5 with it."
    assert f"{advice}\n  builder rules preset everyday" in machine.builder("replay").stdout
    machine.builder("rules", "preset", "everyday", "--everywhere")
    said = machine.builder("replay").stdout
    assert counts(machine)[1] == 5 and advice in said and "builder rules" not in said
    assert "    merge, release or setting  " in said and "forge" not in said


def test_what_git_printed_gives_the_branch_where_a_log_has_none(machine):
    moves = [shell(f"git switch {n}", f"Switched to branch '{n}'\n") for n in ("prices", "main")]
    log(machine, ask(), moves[0], shell("git push"), moves[1], shell("git push -q"), cwd="/gone/a")
    assert left_by_the_preset(machine) == ["git push -q"]


@pytest.mark.parametrize("is_gone", [False, True])
def test_the_suggested_rules_remove_the_holds_that_they_count(machine, is_gone):
    tracker = ("mcp__tracker__create_issue", {"title": "x"}, "", False)
    post = shell("curl -d x 'https://api.example.invalid/a;b$(c)'")
    risky = [shell(PUSH), shell("npm publish"), shell("gh pr merge 1 -R acme/shop")]
    rare = shell("curl -d x https://rare.example.invalid/")
    log(machine, ask(), *[tracker] * 4, *[post, *risky] * 3, rare, cwd=is_gone and "/gone/a")
    suggested = machine.json("replay")["suggested_rules"]
    assert [each["holds"] for each in suggested] == [4, 3]
    for each in suggested:
        assert f"  {each['command']}\n" in machine.builder("replay").stdout
        assert each["command"].endswith("--everywhere" if is_gone else f"--repo {machine.repo}")
        machine.builder(*shlex.split(each["command"])[1:])
    after = machine.json("replay")
    assert (after["held"], after["suggested_rules"]) == (10, [])


def test_no_rule_is_suggested_against_an_ask_rule(machine):
    log(machine, ask(), *[("mcp__tracker__create_issue", {"title": "x"}, "", False)] * 3)
    machine.builder("rules", "add", "ask", "mcp", "tracker/*")
    found = machine.json("replay")
    assert (found["held"], found["suggested_rules"]) == (3, [])


@pytest.mark.parametrize("has_state", [False, True])
def test_it_runs_nothing_and_stores_nothing(machine, has_state):
    machine.program("pytest", f"touch {machine.repo}/ran")
    machine.write("builder.json", '{"checks": {"test": "pytest"}}')
    log(
        machine,
        ask(),
        edit(),
        shell("touch made; rm builder.json; pytest"),
        shell(PUSH),
        ANSWER,
        branch="old",
    )
    if has_state:
        machine.builder("rules", "add", "deny", "publish", "*")
        machine.builder("sessions", "list")
    log(machine, ask(), shell("builder prove"), ANSWER, name="s2", start=60)
    machine.builder("--version")  # the launcher notes which Python it found
    before = snapshot(machine)
    assert counts(machine)[:2] == (4, 1)
    assert snapshot(machine) == before


def test_it_takes_the_filters_of_the_session_list(machine):
    log(machine, ask(), shell("ls"), ANSWER)
    other = machine.new_repo("other")
    log(machine, ask(), shell("ls"), shell("ls"), name="s2", start=3 * 24 * 60, cwd=other)
    filters = (
        "--repo=.",
        "--since=2026-01-07",
        "--until=2026-01-06",
        "--limit=1",
        "--harness=codex",
    )
    assert [counts(machine, each)[0] for each in filters] == [1, 2, 1, 2, 0]
    assert "is not a time" in machine.builder("replay", "--since", "soon", code=2).stderr


def test_cases_are_masked_and_quoted(machine):
    secret = "ghp_" + "a1B2" * 9
    log(machine, ask(), shell(f"GH_TOKEN={secret} {PUSH} # \x1b[2J\nnudged"), edit(), ANSWER)
    text = machine.builder("replay", "--cases").stdout
    assert secret not in text + machine.builder("replay", "--cases", "--json").stdout
    assert "\x1b" not in text
    assert [
        line.split()[:3] for line in text.splitlines() if line.startswith(("held", "nudged"))
    ] == [
        ["held", "claude", "s1"],
        ["nudged", "claude", "s1"],
    ]
    assert "git push" not in machine.builder("replay").stdout


def test_bad_logs_hide_no_other(machine):
    assert machine.builder("replay").stdout == "builder found no sessions.\n"
    assert counts(machine) == (0, 0, 0, 0)
    odd = (edit("a\0b.py"), edit("\ud800.py"), shell("echo \0 \ud800 'open"))
    path = log(machine, ask(), *odd, ANSWER, cwd="gone\0")
    path.write_bytes(b"\xff{not json\n" + path.read_bytes())
    log(machine, ask(), shell(PUSH), ANSWER, name="s2", start=60, cwd="/gone/shop")
    found = machine.json("replay", "--cases")
    assert (found["calls"], found["held_by_kind"]["push"], found["skipped"]) == (4, 1, 1)
    assert machine.builder("replay", "--cases").stderr == ""
