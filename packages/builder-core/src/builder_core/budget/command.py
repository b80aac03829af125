"""`builder budget`: how much of each usage limit is left, and whether to go, wait or shrink."""

from __future__ import annotations

import argparse
import os
import re
import time
from datetime import datetime, timedelta
from typing import NamedTuple

from builder_core.budget import figure, forecast, outlook, report, sources
from builder_core.commands import keeping, output
from builder_core.errors import BuilderError
from builder_core.harness import limits, registry
from builder_core.presence import sessions
from builder_core.presence.state import IDLE
from builder_core.sessions import catalog
from builder_core.system import matchblox
from builder_core.text import times
from builder_core.text.quoting import one_line

#: A compaction has its own cost, and a smaller context does not repay it.
_LEAST_TOKENS = 50_000
_OPTIONS = {"week": limits.WEEK, "five-hour": limits.FIVE_HOURS}
_NO_SOURCE = "No source has a figure for the usage limits."
_GIVE = "Read them in your harness, then run `builder budget --week PERCENT --week-resets TIME`."
#: A harness rounds the time of the reset that it shows.
_ROUNDING_SECONDS = 3600
_SECONDS = {"d": 86400, "h": 3600, "m": 60}
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_PART = r"(\d{1,6}(?:\.\d+)?) ?([dhm]) ?"
_CLOCK = rf"(?:({'|'.join(_DAYS)})[a-z]* )?([01]?\d|2[0-3]):([0-5]\d)"


class Idle(NamedTuple):
    harness: str
    id: str
    cwd: str
    context_tokens: int


class History(NamedTuple):
    hours: forecast.Hours
    #: The best session to compact, or why there is none.
    compact: Idle | str


def _largest_idle(sizes: dict[tuple[str, str], int | None]) -> Idle | str:
    idle = [s for s in sessions.known() if s.state == IDLE and s.is_live is not False]
    sized = [
        Idle(s.harness, s.id, s.cwd, size)
        for s in idle
        if s.is_live and (size := sizes.get((s.harness, s.id)))
    ]
    best = max(sized, key=lambda session: session.context_tokens, default=None)
    if best and best.context_tokens >= _LEAST_TOKENS:
        return best
    if len(sized) < len(idle):
        return "builder cannot tell the context size of an idle session, or whether it runs"
    return f"no idle session has a context of {_LEAST_TOKENS:,} tokens"


def history(now: float) -> History:
    """What the agent sessions add: the working hours, and one session to compact."""
    try:
        found, problems = catalog.scan(since=now - forecast.HISTORY_DAYS * forecast.DAY)
        compact = _largest_idle({(s.harness, s.log.id): s.summary.context_tokens for s in found})
    except (BuilderError, OSError) as error:  # the figures still hold without it
        cause = f"the sessions cannot be read ({error})"
        return History(forecast.default(cause), cause)
    summaries = (session.summary for session in found)
    spans = [(s.started, s.updated) for s in summaries if s.started and s.updated]
    learnt = forecast.learn(spans, now)
    unread = f"; logs that cannot be read: {len(problems)}" if problems else ""
    return History(learnt._replace(basis=learnt.basis + unread), compact)


def _percent(text: str) -> float:
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = -1
    if not 0 <= value <= 100:
        raise argparse.ArgumentTypeError("give a number from 0 to 100")
    return value


def read_time(text: str, now: float) -> float | None:
    """A span from now (2d4h), the next such local time (Fri 14:00, 14:00), or a full date."""
    lower = text.strip().lower()
    if re.fullmatch(f"(?:{_PART})+", lower):
        return now + sum(float(count) * _SECONDS[unit] for count, unit in re.findall(_PART, lower))
    clock = re.fullmatch(_CLOCK, lower)
    if clock is None:
        return times.from_rfc3339(text.strip())
    today = datetime.fromtimestamp(int(now)).replace(
        hour=int(clock[2]), minute=int(clock[3]), second=0
    )
    coming = (today + timedelta(days) for days in range(8))
    matches = (day for day in coming if clock[1] in (None, _DAYS[day.weekday()]))
    return next(day.timestamp() for day in matches if day.timestamp() > now)


def _moment(text: str) -> float:
    found = read_time(text, time.time())
    if found is None:
        raise argparse.ArgumentTypeError("give a time like 2d4h, 'Fri 14:00' or an RFC 3339 time")
    return found


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cost",
        type=_percent,
        default=0,
        metavar="POINTS",
        help="the points of the week that a planned run needs",
    )
    output.add_json(parser)
    group = parser.add_argument_group("figures that the person gives")
    for name, minutes in _OPTIONS.items():
        used = f"how much of the {limits.NAMES[minutes]} is used"
        group.add_argument(f"--{name}", type=_percent, metavar="PERCENT", help=used)
        group.add_argument(
            f"--{name}-resets", type=_moment, metavar="TIME", help="such as 2d4h or 'Fri 14:00'"
        )
    group.add_argument("--harness", metavar="NAME", help="default: the one that runs this")
    group.add_argument(
        "--account", type=keeping.stored_text, metavar="NAME", help="default: its config folder"
    )


def _given_window(options: argparse.Namespace, name: str) -> limits.Window | None:
    key, minutes, now = name.replace("-", "_"), _OPTIONS[name], time.time()
    used, resets = getattr(options, key), getattr(options, f"{key}_resets")
    if resets is not None and used is None:
        raise BuilderError(
            f"--{name}-resets has no figure.", f"Add --{name} PERCENT.", wrong_call=True
        )
    if resets is not None and not now < resets <= now + minutes * 60 + _ROUNDING_SECONDS:
        raise BuilderError(
            f"--{name}-resets is not within the next {minutes // 60} hours.",
            "Give the time of the next reset.",
            wrong_call=True,
        )
    return limits.window(minutes, used, resets, now)


def _keep_given(options: argparse.Namespace) -> None:
    windows = [window for name in _OPTIONS if (window := _given_window(options, name))]
    if not windows and (options.harness or options.account):
        raise BuilderError(
            "--harness and --account only say whose figures you give.",
            "Add --week PERCENT, or leave them out to see every account.",
            wrong_call=True,
        )
    for window in windows:
        adapter = registry.select([options.harness])[0] if options.harness else registry.detect()
        harness = adapter.NAME if adapter else None
        account = options.account or (figure.account_of(harness) if harness else "default")
        keeping.keep(sources.record(harness, account, window))


def _survey() -> sources.Survey:
    rows = matchblox.ask("usage")
    survey = sources.Survey(rows if isinstance(rows, list) else [], os.getcwd(), quick=False)
    if isinstance(rows, matchblox.NoRows) and (rows.failed or not survey.figures):
        fix = "Install or upgrade it, then run `matchblox serve`."
        survey.gaps.append(sources.Gap(figure.MATCHBLOX, f"{rows.cause}.", fix))
    if not survey.figures:
        survey.gaps.append(sources.Gap(figure.PERSON, "You have given no current figure.", _GIVE))
    return survey


def _notes(past: History, outlooks: list[outlook.Outlook]) -> list[str]:
    notes = [f"Working hours: {past.hours.basis}."] if any(o.forecast for o in outlooks) else []
    if isinstance(idle := past.compact, Idle):
        name = one_line(f"{idle.harness} {idle.id} in {idle.cwd}")
        notes.append(f"Best idle session to compact: {name}, {idle.context_tokens:,} tokens.")
    return notes


def run(options: argparse.Namespace) -> int:
    _keep_given(options)
    survey, now = _survey(), time.time()
    gaps = [f"{gap.cause} {gap.fix or ''}".strip() for gap in survey.gaps]
    fields: dict[str, object] = {
        "accounts": [],
        "working_hours": None,
        "compact": None,
        "gaps": [vars(gap) for gap in survey.gaps],
        "causes": dict.fromkeys(("working_hours", "compact"), "no source has a figure"),
    }
    if not survey.figures:
        if options.json:
            output.print_json(fields)
        raise BuilderError(_NO_SOURCE, "\n".join(f"- {gap}" for gap in gaps))
    past = history(now)
    outlooks = outlook.of_accounts(survey.figures, past.hours, options.cost, now)
    fields.update(
        accounts=[report.fields(each, now) for each in outlooks],
        working_hours={"is_learnt": past.hours.is_learnt, "basis": past.hours.basis},
        compact=None if isinstance(past.compact, str) else past.compact._asdict(),
        causes={"compact": past.compact} if isinstance(past.compact, str) else {},
    )
    parts = [*(report.text(o, now) for o in outlooks), "\n".join(_notes(past, outlooks) + gaps)]
    output.report(options, fields, "\n\n".join(filter(None, parts)))
    return 0
