"""`builder intake`, with real git and a stand-in for gh."""

import json
import shutil

import pytest

from builder_core.errors import BuilderError
from builder_core.intake import forge, matching, tasks
from support.machine import ROOT

TASK = {"id": "S-41", "title": "Find an invoice by amount"}
ONE = json.dumps(TASK)


def row(number, title, body="", state="OPEN", branch=""):
    url = f"https://github.com/acme/shop/issues/{number}"
    return {"title": title, "body": body, "state": state, "url": url, "headRefName": branch}


def forge_has(machine, prs=(), issues=()):
    machine.write(machine.home / "gh.json", json.dumps({"pr": prs, "issue": issues}))
    machine.program("gh", f'exec python3 -IS "{ROOT}/tests/support/stand_in_gh.py" "$@"')


def calls(machine):
    return [json.loads(line) for line in (machine.home / "gh.log").read_text().splitlines()]


def sort(machine, items, *words, **options):
    found = machine.json("intake", *words, stdin=json.dumps(items), **options)
    return {task["id"]: task for task in found}


def shown(found):
    return {
        id: (task["signs"][0]["kind"], task["signs"][0]["is_weak"])
        if task["signs"]
        else task["state"]
        for id, task in found.items()
    }


def test_each_task_gets_its_state_from_two_calls(machine):
    forge_has(
        machine,
        [row(1, "Speed", branch="fix/s-2-cache"), row(2, "Card reader", "S-410", "MERGED")],
        [row(3, "Downloading of invoices is slow")],
    )
    machine.git("branch", "feat/dark-mode")
    machine.builder("intake", "--seen", "s-5")
    machine.builder("intake", "--settings", "repo=acme/shop.git", "mark=go")
    items = [
        {"id": "S-1", "title": "Logo", "notes": "See https://github.com/acme/shop/pull/212."},
        {"id": "S-2", "title": "Quicker pages"},
        {"id": "S-3", "title": "Download an invoice"},
        {"id": "S-4", "title": "Dark mode for the till"},
        {"id": "S-5", "title": "Old \x1b[31mnews"},
        {"id": "S-41", "title": "Explain a failed card payment", "labels": [{"name": "Go"}]},
    ]
    found = sort(machine, items)
    assert shown(found) == {
        "S-1": ("reference", False),
        "S-2": ("pull_request", False),
        "S-3": ("issue", True),
        "S-4": ("branch", True),
        "S-5": "seen",
        "S-41": "raw",
    }
    assert [id for id, task in found.items() if task["is_marked"]] == ["S-41"]
    assert [(c["repo"], c["search"]) for c in calls(machine)] == [("acme/shop", None)] * 2
    text = machine.builder("intake", machine.write("tasks.json", json.dumps(items))).stdout
    assert text.startswith("Raw (1)\n  [marked] S-41") and "\x1b" not in text


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "not on PATH"),
        ("echo 'run gh auth login' >&2; exit 4", "exit 4: run gh auth login"),
        ("exec sleep 60", "did not end in 1 s"),
        ("echo '<html>'", "did not print the JSON"),
        ("echo '{}'", "did not print the JSON"),
        ("""[ "$1" = pr ] && echo '[]' || echo '[{"title": 1}]'""", "did not print the JSON"),
    ],
)
def test_a_task_is_unknown_when_gh_gives_no_answer(machine, script, cause):
    if script:
        machine.program("gh", script)
    elif shutil.which("gh", path=machine.env["PATH"]):
        pytest.skip("the system has gh")
    linked = {"id": "S-1", "title": "Logo", "pr": 12}
    found = sort(machine, [TASK, linked], "--timeout", "1", code=1)
    assert shown(found) == {"S-41": "unknown", "S-1": ("reference", False)}
    assert cause in found["S-41"]["cause"] and found["S-41"]["fix"]


def test_a_list_that_is_cut_off_is_searched(machine):
    newer = [row(n, f"Bump library v{n}") for n in range(forge.LIMIT)]
    forge_has(machine, issues=[*newer, row(900, "Old", "From S-41", "CLOSED")])
    odd = {"id": '--web "', "title": '--repo evil/x" NOT is:closed OR -label:y $(id)'}
    common = {"id": "S-7", "title": "Library opening hours"}
    found = sort(machine, [TASK, odd, common], code=1)
    assert shown(found) == {"S-41": ("issue", False), odd["id"]: "raw", "S-7": "unknown"}
    assert "cut off" in found["S-7"]["cause"]
    many = sort(machine, [{"id": f"T-{n}", "title": f"Zebra{n}"} for n in range(40)], code=1)
    assert (many["T-0"]["state"], many["T-39"]["state"]) == ("raw", "unknown")
    assert len(calls(machine)) == (2 + 4) + (2 + 12)


def test_another_live_session_has_the_task(machine):
    forge_has(machine)
    asked = {"role": "user", "content": "Make invoices searchable by amount"}
    entry = {"type": "user", "sessionId": "s1", "cwd": str(machine.repo), "message": asked}
    log = machine.write(machine.home / ".claude/projects/p/s1.jsonl", json.dumps(entry) + "\n")
    machine.hook("prompt", fields={"transcript_path": str(log), "prompt": asked["content"]})
    (sign,) = sort(machine, [TASK])["S-41"]["signs"]
    assert (sign["kind"], sign["where"], sign["state"]) == ("session", "claude s1", "live")
    inside = {"BUILDER_HARNESS": "claude", "CLAUDE_CODE_SESSION_ID": "s1"}
    assert shown(sort(machine, [TASK], env=inside)) == {"S-41": "raw"}
    machine.builder("fleet", "role", "designer", "--lane", "the dark mode", env=inside)
    assert shown(sort(machine, [{"id": "S-4", "title": "Dark mode"}])) == {"S-4": ("session", True)}
    machine.hook("session-end")
    assert shown(sort(machine, [TASK])) == {"S-41": "raw"}


def test_older_files_count_and_a_sandbox_uses_the_outbox(machine):
    forge_has(machine)
    old = machine.home / ".claude/intake"
    machine.write(old / "seen.txt", "\ufeffS-1\r\nS-2\r\n")
    machine.write(old / "config.json", '{"repo": "acme/old", "mark": "go"}')
    before = {path: path.read_bytes() for path in old.iterdir()}
    with machine.sandbox():
        assert "outbox" in machine.builder("intake", "--seen", "S-3").stderr
        machine.builder("intake", "--unseen", "S-2")
        settings = machine.json("intake", "--settings", "mark=", "source=The board")
    assert settings == {"source": "The board", "repo": "acme/old", "mark": None}
    machine.hook("session-start")
    assert len(machine.sql("SELECT * FROM records WHERE kind LIKE 'intake-%'")) == 4
    found = sort(machine, [{"id": f"S-{n}", "title": "Logo"} for n in (1, 2, 3)])
    assert shown(found) == {"S-1": "seen", "S-2": "raw", "S-3": "seen"}
    assert before == {path: path.read_bytes() for path in old.iterdir()}


def test_a_wrong_call_names_the_fix(machine):
    assert "cannot be read" in machine.builder("intake", "typo.json", code=2).stderr
    assert "OWNER/NAME" in machine.builder("intake", "--repo=--web", stdin=ONE, code=2).stderr
    assert "source, repo, mark" in machine.builder("intake", "--settings", "x=1", code=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        ONE,
        f"\ufeff[\r\n{ONE}\r\n]\r\n",
        f"{ONE}\r\n\r\n{ONE}\r\n",
        f'{{"id": 3, "name": "Board", "Cards": [{ONE}]}}',
        f'{{"data": {{"team": {{"issues": {{"edges": [{{"node": {ONE}}}]}}}}}}}}',
        f'{{"errors": [], "value": [{ONE}]}}',
        f'{ONE[:-1]}, "items": [{{"id": 1, "name": "A part"}}]}}\n{ONE}',
        '[{"Task ID": " S-41 ", "NAME": "Find an invoice by amount", "Title": NaN}]',
        '{"issues": [{"id": "10001", "key": "S-41", "fields": '
        '{"summary": "Find an invoice by amount", "description": null}}]}',
        '{"results": [{"id": "S-41", "properties": '
        '{"Name": {"title": [{"plain_text": "Find an invoice by amount"}]}}}]}',
    ],
)
def test_the_shapes_of_trackers(text):
    assert [(t.id, t.title) for t in tasks.parse(text.encode(), "x")] == [tuple(TASK.values())]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b" \n", "x is empty"),
        (f"{ONE}\n{ONE[:20]}".encode(), "x, line 2, is not valid JSON"),
        (f'[{ONE}, "b"]'.encode(), "Item 2 of x is not an object"),
        (b'[{"title": "Logo"}]', "Item 1 of x has no id: 'Logo'"),
        (b'[{"id": 7}]', "Item 1 of x has no title: '7'"),
        (f'[{ONE}, {{"id": "s-41", "title": "Logo"}}]'.encode(), "Item 2 of x has the id"),
        (b'{"errors": [{"message": "Sign in"}]}', "does not hold one list of tasks"),
        (b'["\xe9"]', "not UTF-8"),
        pytest.param(b"[" * 100_000, "too deep", id="deep"),
        pytest.param(b" " * (tasks.MAX_BYTES + 1), "larger than 10 MB", id="large"),
        pytest.param(ONE.encode() * 1001, "the limit is 1000", id="many"),
    ],
)
def test_bad_input_names_the_place(raw, cause):
    with pytest.raises(BuilderError, match=cause):
        tasks.parse(raw, "x")


@pytest.mark.parametrize(
    ("id", "title", "work", "is_match"),
    [
        (7, "Logo", "Upgrade to version 7", False),
        (7, "Logo", "Finish task #7", True),
        ("S-4", "Logo", "Finish S-41", False),
        ("S-4", "Fix the logo", "Fix the tests", False),
        ("S-4", "請求書の検索", "請求書を検索できる", True),
    ],
)
def test_what_counts_as_a_match(id, title, work, is_match):
    (task,) = tasks.parse(json.dumps({"id": id, "title": title}).encode(), "x")
    assert bool(matching.signs(task, [matching.Work("issue", "1", [work])])) == is_match
