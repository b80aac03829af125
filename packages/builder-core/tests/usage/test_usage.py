import json
import re
import sys
import time

import pytest

from builder_core.text import times
from support import tickets

needs_library = pytest.mark.skipif(sys.version_info < (3, 11), reason="genai-prices needs 3.11")
MILLION = 1_000_000
OPUS = "claude-opus-4-5-20251101"


def reply(id, model="small", at="2026-02-01T12:00:00Z", **usage):
    usage = {"input_tokens": MILLION, "output_tokens": 0, **usage}
    message = {"id": id, "role": "assistant", "model": model, "content": [], "usage": usage}
    return {"type": "assistant", "message": message, "requestId": id, "timestamp": at}


def log(machine, name, *replies, branch="main", cwd=None, session=None):
    shared = {"cwd": str(cwd or machine.repo), "gitBranch": branch, "sessionId": session or name}
    first = {"type": "user", "message": {"content": "Go"}, "timestamp": replies[0]["timestamp"]}
    rows = [json.dumps({**shared, **row}, separators=(",", ":")) for row in (first, *replies)]
    machine.write(machine.home / f".claude/projects/p/{name}.jsonl", "\n".join(rows) + "\n")


def give_prices(machine, text='{"small": {"input": 2, "output": 10}}'):
    machine.write(machine.state / "prices.json", text)


def costs(machine, *words, **options):
    return {row["name"]: row["cost"] for row in machine.json("usage", *words, **options)["rows"]}


def now():
    return times.to_rfc3339(time.time() + 1)


def test_a_session_is_split_by_the_local_day_of_each_request(machine):
    give_prices(machine)
    log(machine, "s", reply("a", at="2026-02-01T18:20:00Z"), reply("b", at="2026-02-01T18:40:00Z"))
    india = {"TZ": "IST-5:30"}
    assert costs(machine, env={"TZ": "UTC"}) == {"2026-02-01": 4}
    assert costs(machine, env=india) == {"2026-02-01": 2, "2026-02-02": 2}
    assert costs(machine, "--since", "2026-02-02", env=india) == {"2026-02-02": 2}
    assert costs(machine, "--until", "2026-02-01", env=india) == {"2026-02-01": 2}


def test_a_subagent_has_its_own_model_and_a_fork_counts_once(machine):
    give_prices(machine)
    log(machine, "s", reply("a"))
    log(machine, "s/subagents/agent-1", reply("b", "other"), reply("c", "third"), session="s")
    log(machine, "t", reply("a"), reply("d", at="2026-02-02T12:00:00Z"))
    assert costs(machine, "--by", "model") == {"small": 4, "other": None, "third": None}


def test_a_cache_that_cannot_be_written_changes_no_figure(machine):
    give_prices(machine)
    log(machine, "s", reply("a"), reply("b", "other"))
    machine.write(machine.home / "a-file", "")
    sandbox = {"XDG_CACHE_HOME": str(machine.home / "a-file")}
    assert costs(machine, "--by", "model", env=sandbox) == {"small": 2, "other": None}


def test_each_grouping_and_the_repository_filter(machine):
    give_prices(machine)
    other = machine.new_repo("other")
    log(machine, "s", reply("a"))
    log(machine, "t", reply("b"), reply("c"), cwd=other)
    assert list(costs(machine, "--by", "repo").items()) == [(str(other), 4), (str(machine.repo), 2)]
    assert costs(machine, "--by", "branch", "--repo", ".") == {f"{machine.repo} main": 2}
    assert costs(machine, "--by", "harness") == {"claude": 6}
    assert machine.builder("usage", "--harness", "codex").stdout == "builder found no usage.\n"


def test_an_unpriced_model_is_never_shown_as_free(machine):
    give_prices(machine)
    log(machine, "s", reply("a"), reply("b", "odd\x1b[2J"))
    shown = machine.builder("usage", "--by", "model").stdout
    assert [line.split()[-1] for line in shown.splitlines()[1:4]] == ["$2.00", "unpriced", "$2.00+"]
    assert "no price library" in shown and "\x1b" not in shown and "█" not in shown
    assert machine.json("usage")["total"]["unpriced"] == {"odd": MILLION}


def in_a_terminal(machine, *words):
    start = (sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])", machine.launcher)
    return machine.run(*start, "usage", *words, env={"COLUMNS": "80"}).stdout


def test_a_long_name_does_not_wrap_in_a_terminal(machine):
    give_prices(machine)
    log(machine, "s", reply("a"), branch="long-" * 20 + "end")
    row = in_a_terminal(machine, "--by", "branch").splitlines()[1]
    assert len(row) == 80 and row.split()[1:] == ["1.0M", "$2.00", "█" * 12]
    assert row.startswith("…") and "long-end " in row


def test_a_terminal_gets_bars(machine):
    give_prices(machine)
    log(machine, "s", reply("a"), reply("b", at="2026-02-03T12:00:00Z", input_tokens=2 * MILLION))
    shown = in_a_terminal(machine)
    assert "cache read" in shown
    assert [line.count("█") for line in shown.splitlines() if "2026-" in line] == [6, 12]


@needs_library
def test_list_prices_cover_each_kind_and_a_plugin_copy_reuses_them(machine):
    written = {"ephemeral_5m_input_tokens": MILLION, "ephemeral_1h_input_tokens": MILLION}
    usage = {
        "output_tokens": MILLION,
        "cache_read_input_tokens": MILLION,
        "cache_creation_input_tokens": 2 * MILLION,
        "cache_creation": written,
    }
    log(machine, "s", reply("a", OPUS, **usage), reply("b", f"anthropic/{OPUS}"), reply("c"))
    expected = {OPUS: 5 + 25 + 0.5 + 6.25 + 10, f"anthropic/{OPUS}": 5, "small": None}
    rows = json.loads(machine.tooling("usage", "--by", "model", "--json").stdout)["rows"]
    assert {row["name"]: row["cost"] for row in rows} == expected
    assert costs(machine, "--by", "model") == expected
    give_prices(machine, json.dumps({OPUS: {"input": 0, "output": 0}}))
    assert costs(machine, "--by", "model")[OPUS] == 0


@needs_library
def test_a_price_follows_its_date_its_tier_and_the_log(tmp_path, monkeypatch):
    from builder_core.harness.transcripts import Tokens, Usage
    from builder_core.usage.prices import Prices

    monkeypatch.setenv("BUILDER_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cost, usage = Prices().cost, Usage("o3", 1.76e9, Tokens(MILLION))
    assert (cost(usage._replace(at=1.746e9)), cost(usage)) == (10, 2)
    assert cost(usage._replace(tier="flex", at=1.795e9)) == 1
    assert cost(usage._replace(tier="unheard-of")) is None
    assert (cost(usage._replace(cost=7.0)), cost(usage._replace(cost=0.0))) == (7, 2)


def test_a_price_file_as_an_editor_saves_it(machine):
    log(machine, "s", reply("a"))
    give_prices(machine, '\ufeff{\r\n\t// ours\r\n\t"Small": {"Input": 2, "output": 10},\r\n}\r\n')
    assert costs(machine, "--by", "model") == {"small": 2}


@pytest.mark.parametrize(
    "rates",
    ["3", "{", '{"input": 1}', '{"inptu": 1}']
    + [f'{{"input": {bad}, "output": 1}}' for bad in ('"1"', "-1", "NaN", "true")],
)
def test_a_bad_price_file_is_named_and_stops_no_report(machine, rates):
    log(machine, "s", reply("a", at=now()))
    give_prices(machine, f'{{"small": {rates}}}')
    assert "prices.json" in machine.builder("usage", code=1).stderr
    report = machine.builder("report")
    assert "prices.json" in report.stderr and ", unpriced\n" in report.stdout


def test_the_report_counts_only_this_work(machine):
    give_prices(machine)
    assert machine.json("report")["usage"] is None
    machine.git("switch", "-c", "first-name")
    log(machine, "s", reply("old"), reply("a", at=now()), branch="first-name")
    log(machine, "t", reply("b", at=now()))
    log(machine, "u", reply("c", at=now()), branch="first-name", cwd=machine.new_repo("other"))
    machine.git("branch", "-m", "second-name")
    shown = machine.builder("report").stdout
    assert re.search(r"Used: 1.0M tokens in 1 session since \S+, \$2.00 at list prices\n", shown)


def test_the_report_tells_how_far_back_it_counts(machine):
    log(machine, "s", reply("a"), reply("b", at="2026-02-05T12:00:00Z"))
    assert machine.json("report", env={"TZ": "UTC"})["usage"]["since"] == "2026-02-01"


def test_each_ticket_shows_what_it_used(machine):
    give_prices(machine)
    worktree = tickets.start(machine, "42")
    tickets.start(machine, "43")
    branch = machine.git("branch", "--show-current", cwd=worktree)
    log(machine, "s", reply("a", at=now()), reply("b", "odd", now()), branch=branch, cwd=worktree)
    log(machine, "t", reply("c", at=now()))
    listed = machine.json("ticket", "list")["tickets"]
    assert [each["usage"] and each["usage"]["cost"] for each in listed] == [2, None]
    line = f"2.0M tokens in 1 session since {listed[0]['usage']['since']}, $2.00 at list prices"
    assert f"  used: {line}, and 1.0M of the" in machine.builder("ticket", "list").stdout
