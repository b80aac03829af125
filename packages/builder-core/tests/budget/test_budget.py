"""`builder budget` and `builder statusline`."""

import json
import os
import time
from datetime import datetime

import pytest

from builder_core.budget import command, forecast, outlook, report
from builder_core.budget.forecast import DAY, HOUR
from builder_core.harness import limits
from builder_core.text.times import to_rfc3339

MONDAY = datetime(2026, 6, 1).timestamp()
OFFICE = forecast.default("of a test")


def week(used, hours_gone):
    return limits.Window(limits.WEEK, used, MONDAY + 7 * DAY, MONDAY + hours_gone * HOUR)


def slot(used, minutes=10080, left=3 * DAY):
    return {"used_percent": used, "window_minutes": minutes, "resets_at": int(time.time() + left)}


def row(primary, secondary=None, ago=60, limit="codex"):
    given = {"limit_id": limit, "primary": primary, "secondary": secondary}
    body = {"type": "token_count", "rate_limits": given}
    at = to_rfc3339(time.time() - ago)
    return json.dumps({"timestamp": at, "type": "event_msg", "payload": body}) + "\n"


def rollout(machine, *rows, day="2026/06/01"):
    return machine.write(machine.home / f".codex/sessions/{day}/rollout-a.jsonl", "".join(rows))


def status(used, **more):
    given = {"seven_day": {"used_percentage": used, "resets_at": int(time.time() + 3 * DAY)}}
    return json.dumps({"rate_limits": given, **more})


def account(machine, *words, **options):
    (only,) = machine.json("budget", *words, **options)["accounts"]
    return only


def test_a_free_weekend_keeps_the_forecast_under_the_ceiling():
    made = forecast.make(week(80, 114), OFFICE, MONDAY + 114 * HOUR)  # Friday, 18:00
    assert made.ceiling == pytest.approx(80 * 168 / 114)
    assert made.weighted == pytest.approx(80 + 80 * (54 * 0.05) / (45 + 69 * 0.05))
    assert made.runs_out is None
    assert report.draw(made)[0] == "Fri 18:00 ####################.....|  80%"
    assert report.draw(made)[-2] == "Mon 00:00 ####################+....|  84%"


def test_an_old_figure_keeps_its_own_pace():
    made = forecast.make(week(60, 48), OFFICE, MONDAY + 100 * HOUR)
    assert made.ceiling == 210
    assert time.strftime("%a", time.localtime(made.runs_out)) == "Thu"


@pytest.mark.parametrize(
    ("window", "cause"),
    [
        (week(5, 1), "first 6 hours"),
        (week(5, -48), "more than a week"),
        (limits.Window(limits.WEEK, 5, None, MONDAY), "unknown"),
        (limits.Window(limits.WEEK, 5, MONDAY, MONDAY - DAY), "has reset"),
    ],
)
def test_a_missing_forecast_has_its_cause(window, cause):
    assert cause in forecast.make(window, OFFICE, MONDAY + 2 * HOUR)


def test_hours_are_learnt_from_enough_history():
    saturdays = (MONDAY - (2 + 7 * back) * DAY for back in range(4))
    spans = [(day + 14 * HOUR, day + 20 * HOUR) for day in saturdays]
    learnt = forecast.learn(spans, MONDAY)
    assert learnt.is_learnt
    assert (learnt.weights[5][15], learnt.weights[1][10]) == (1, 0.05)
    assert not forecast.learn(spans[:1] * 50, MONDAY).is_learnt
    assert not forecast.learn([(MONDAY - 20 * DAY, MONDAY)], MONDAY).is_learnt


@pytest.mark.parametrize(
    ("used", "short", "cost", "word"),
    [
        (60, 10, 0, "go"),
        (60, 10, 40, "shrink"),
        (60, 85, 0, "shrink"),
        (60, 97, 0, "wait"),
        (96, 10, 0, "wait"),
    ],
)
def test_the_advice(used, short, cost, word):
    now, long = MONDAY + 114 * HOUR, week(used, 114)
    windows = {10080: long, 300: limits.Window(300, short, now + HOUR, now)}
    assert outlook.give(windows, forecast.make(long, OFFICE, now), cost, now).word == word


@pytest.mark.parametrize(
    ("text", "ahead"),
    [("2d 4h", 52), ("Friday 14:00", 110), ("mon 0:00", 168), ("09:30", 9.5), ("soon", None)],
)
def test_times_as_a_person_gives_them(text, ahead):
    assert command.read_time(text, MONDAY) == (ahead and MONDAY + ahead * HOUR)


def test_with_no_source_it_gives_each_fix_and_stops(machine):
    result = machine.builder("budget", code=1)
    assert result.stdout == ""
    assert all(fix in result.stderr for fix in ("builder statusline", "--week", "matchblox"))
    assert machine.json("budget", code=1)["accounts"] == []


def test_a_rollout_gives_its_last_whole_window_of_each_length(machine):
    rollout(machine, row(slot(5), ago=DAY), day="2026/06/02")
    rollout(
        machine,
        row(slot(10), slot(99, 300, left=-HOUR), ago=2 * HOUR),
        row(slot(85)),
        row(None),
        row(slot(1), limit="one-model"),
        row(slot("many"), slot(float("nan"))),
        row(slot(2))[:-30],
    )
    found = account(machine)
    assert (found["harness"], found["account"]) == ("codex", str(machine.home / ".codex"))
    long, short = found["week"], found["five_hour"]
    assert (long["used_pct"], long["source"], long["is_old"]) == (85, "session log", False)
    assert (short["used_pct"], short["has_reset"], short["is_old"]) == (0, True, True)
    shown = machine.builder("budget").stdout
    assert shown.count("(estimate)") == 2
    assert "2 h ago (old)" in shown and "Working hours: the default" in shown
    assert machine.json("signals")["signals"]["week-used"]["value"] == 85


def test_matchblox_and_a_log_are_one_account_and_the_newest_wins(machine):
    rollout(machine, row(slot(10), ago=HOUR))
    window = {"used_pct": 20, "window_minutes": 10080, "resets_at": "0001-01-01T00:00:00Z"}
    known = {"provider": "codex", "account": "work\x1b[2J", "dir": "~/.codex", "state": "measured"}
    rows = [
        {**known, "at": to_rfc3339(time.time()), "windows": [7, window]},
        {"provider": "claude", "state": "not measured", "fix": "run matchblox setup"},
    ]
    listing = machine.write("rows.json", json.dumps(rows))
    machine.program("matchblox", f'[ "$1" = usage ] && cat "{listing}" || echo matchblox usage')
    found = account(machine)
    assert (found["week"]["used_pct"], found["week"]["source"]) == (20, "matchblox")
    assert found["forecast"] is found["five_hour"] is None
    assert set(found["causes"]) == {"forecast", "five_hour"}
    shown = machine.builder("budget").stdout
    assert "run matchblox setup" in shown and "\x1b" not in shown


def test_given_figures_pass_through_the_outbox_and_end_with_their_window(machine):
    with machine.sandbox():
        found = account(machine, "--five-hour", "97%", "--harness", "cursor")
    assert (found["harness"], found["advice"]) == ("cursor", "wait")
    machine.hook("prompt")
    assert account(machine)["five_hour"]["source"] == "person"
    machine.sql("UPDATE records SET at = at - ?", 6 * HOUR)
    machine.builder("budget", code=1)


@pytest.mark.parametrize(
    "words", ["--week nan", "--week-resets 2d", "--week 5 --week-resets 9d", "--account work"]
)
def test_a_wrong_figure_is_not_kept(machine, words):
    machine.builder("budget", *words.split(), code=2)
    assert not machine.ledger.exists()


def test_a_later_figure_keeps_the_known_reset_of_its_window(machine):
    first = account(machine, "--week", "40", "--week-resets", "2d")["week"]
    later = account(machine, "--week", "50")
    assert (later["week"]["used_pct"], later["week"]["resets_at"]) == (50, first["resets_at"])
    assert later["forecast"]["ceiling_pct"] == pytest.approx(70, abs=0.1)
    machine.sql("DELETE FROM records")
    rollout(machine, row(slot(90, left=-30)))
    assert account(machine, "--week", "5", "--harness", "codex")["week"]["resets_at"] is None


def test_the_status_line_feeds_each_account_and_an_idle_session_does_not_undo_it(machine):
    assert machine.builder("statusline", stdin=status(52)).stdout == "week 52%\n"
    idle = machine.write("idle.jsonl", "")
    os.utime(idle, (time.time() - HOUR,) * 2)
    machine.builder("statusline", stdin=status(30, transcript_path=str(idle)))
    machine.builder("statusline", stdin=status(7), env={"CLAUDE_CONFIG_DIR": machine.home / "b"})
    machine.write(machine.home / ".cache/builder/limits/damaged.json", "[1")
    assert [a["week"]["used_pct"] for a in machine.json("budget")["accounts"]] == [52, 7]
    assert not (machine.home / ".claude").exists()


@pytest.mark.parametrize(
    "stdin",
    [status(52), "{not json", "", '{"rate_limits": [1]}'],
    ids=["good", "cut", "empty", "odd"],
)
def test_a_wrapped_line_gets_the_same_input_and_keeps_its_output(machine, stdin):
    line = "printf '\\033[1m'; cat; exit 3"
    env = {"XDG_CACHE_HOME": "/dev/null/cache"}
    shown = machine.builder("statusline", "--", line, stdin=stdin, env=env).stdout
    assert shown == "\x1b[1m" + stdin


def test_a_wrapped_command_that_is_missing_or_reads_nothing_fails_no_line(machine):
    assert "cannot start" in machine.builder("statusline", "--", "absent", "-x").stdout
    assert machine.builder("statusline", "--", "echo", "a b", stdin="x" * 10**6).stdout == "a b\n"
