"""`builder replay`"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterable

from builder_core.commands import output
from builder_core.guards import concern, judgement, preset
from builder_core.ledger import rules
from builder_core.record import turn_rule
from builder_core.replay import guarding, suggestions
from builder_core.replay.guarding import Hold, Place
from builder_core.replay.playing import Ending, Replay
from builder_core.sessions import catalog, choosing
from builder_core.sessions.safe_text import plain, safe
from builder_core.text import table, times
from builder_core.text.masking import mask_command_start
from builder_core.text.quoting import one_line, quoted

_SHOWN_KINDS = 8
_COMMAND_CHARACTERS = 2000
#: The kinds whose names do not explain themselves.
_PLAIN = {
    "forge": "pull request, issue or comment",
    "forge-admin": "merge, release or setting",
    concern.UNREAD: "command that builder cannot read",
    concern.WIDEN: "change to what the agent may do",
    concern.SKIP_HOOK: "skip of a git hook",
    "other": "script that seems to send",
}


def configure(parser: argparse.ArgumentParser) -> None:
    choosing.add_filters(parser)
    parser.add_argument("--limit", type=output.count, help="only the newest sessions; default: all")
    parser.add_argument("--cases", action="store_true", help="also list each hold and each nudge")
    output.add_json(parser)


def _play(options: argparse.Namespace) -> Replay:
    filters, replay = choosing.filters(options), Replay()
    with choosing.progress("Reading sessions") as progress:
        everything = catalog.scan(options.harness, progress=progress, stores=False)
    chosen = catalog.narrow(everything.sessions, *filters)[: options.limit]
    done, total = 0, sum(session.log.size for session in chosen)
    with choosing.progress("Replaying") as progress:
        for session in reversed(chosen):
            replay.play(session)
            done += session.log.size
            if progress:
                progress(done, total)
    choosing.warn(everything.problems + replay.problems)
    return replay


def _having(holds: list[Hold], verdict: str) -> list[Hold]:
    return [hold for hold in holds if hold.verdict == verdict]


def _endings(replay: Replay, action: str) -> list[Ending]:
    return [ending for ending in replay.endings if ending.decision.action == action]


def _by_kind(holds: Iterable[Hold]) -> dict[str, int]:
    """A call with two kinds counts for each."""
    kinds = (kind for hold in holds for kind in sorted({c.send.kind for c in hold.concerns}))
    return dict(Counter(kinds).most_common())


def _command(text: str) -> str:
    return mask_command_start(plain(text), _COMMAND_CHARACTERS)


def _place_fields(place: Place) -> dict[str, object]:
    at = None if place.at is None else times.to_rfc3339(place.at)
    return {"harness": place.harness, "session": plain(place.session), "at": at}


def _hold_fields(hold: Hold) -> dict[str, object]:
    concerns = [
        {
            "kind": each.send.kind,
            "destination": safe(each.send.destination) or None,
            "exact": each.send.exact,
            "why": safe(each.send.why),
        }
        for each in hold.concerns
    ]
    about = {"verdict": hold.verdict, "command": _command(hold.text), "concerns": concerns}
    return {**_place_fields(hold.place), **about, "held_with_preset": hold.held_with_preset}


def _ending_fields(ending: Ending) -> dict[str, object]:
    made = ending.decision
    about = {"action": made.action, "cause": _command(made.cause), "path": safe(made.path)}
    return {**_place_fields(ending.place), **about}


def _fields(replay: Replay, holds: list[Hold], with_cases: bool) -> dict[str, object]:
    fields: dict[str, object] = {
        "sessions": replay.sessions,
        "calls": replay.calls,
        "shell_calls": replay.shell_calls,
        "held": len(_having(holds, "hold")),
        "held_by_kind": _by_kind(_having(holds, "hold")),
        "held_without_preset": sum(hold.held_without_preset for hold in holds),
        "held_with_preset": sum(hold.held_with_preset for hold in holds),
        "suggested_rules": [each._asdict() for each in suggestions.for_holds(holds)],
        "allowed": len(_having(holds, "allow")),
        "refused": len(_having(holds, "deny")),
        "runs": dict(Counter(run.state for _, run in replay.runs).most_common()),
        "turns": len(replay.endings),
        "nudged": len(_endings(replay, turn_rule.NUDGE)),
        "not_proved": len(_endings(replay, turn_rule.NOTICE)),
        "skipped": replay.skipped,
    }
    if with_cases:
        fields["cases"] = {
            "calls": list(map(_hold_fields, holds)),
            "turns": list(map(_ending_fields, replay.endings)),
            "runs": [
                {**_place_fields(place), **vars(run), "command": _command(run.command)}
                | {"cause": safe(run.cause)}
                for place, run in replay.runs
            ],
        }
    return fields


def _summary(replay: Replay, holds: list[Hold]) -> list[str]:
    kinds = list(_by_kind(_having(holds, "hold")).items())
    if rest := kinds[_SHOWN_KINDS:]:
        kinds[_SHOWN_KINDS:] = [("other kinds", sum(count for _, count in rest))]
    states = Counter(run.state for _, run in replay.runs)
    rows = [
        ("Sessions", replay.sessions),
        ("Tool calls", replay.calls),
        ("  allowed by your rules", len(_having(holds, "allow"))),
        ("  refused", len(_having(holds, "deny"))),
        ("  held for your yes", len(_having(holds, "hold"))),
        *((f"    {_PLAIN.get(kind, kind)}", count) for kind, count in kinds),
        ("Runs of tests and other checks", len(replay.runs)),
        ("  passed", states["passed"]),
        ("  failed", states["failed"]),
        ("Turns that changed code", len(replay.endings)),
        ("  nudged to run a test", len(_endings(replay, turn_rule.NUDGE))),
        ('  shown to you as "not proved"', len(_endings(replay, turn_rule.NOTICE))),
        *([("Unreadable records", replay.skipped)] if replay.skipped else []),
    ]
    width = len(f"{max(count for _, count in rows):,}")
    return table.lines((label, f"{count:>{width},}") for label, count in rows)


def _advice(holds: list[Hold]) -> Iterable[str]:
    without = sum(hold.held_without_preset for hold in holds)
    left = sum(hold.held_with_preset for hold in holds)
    if left < without:
        yield f"\nHolds: {without:,} without the everyday preset, and {left:,} with it."
    if left < len(_having(holds, "hold")):
        yield f"  {preset.COMMAND} --everywhere"
    if suggested := suggestions.for_holds(holds):
        removed = sum(each.holds for each in suggested)
        yield f"\nThese rules would remove {removed:,} of the {left:,} holds that are left."
        yield "Their destinations come from the logs. Read each one before you add it."
        yield from (f"  {each.command}" for each in suggested)
    if suggested or left < without:
        yield ""


def _heading(word: str, place: Place) -> str:
    shown = {**_place_fields(place), "at": place.at and times.local(place.at)}
    facts = (one_line(str(fact), 80) for fact in shown.values() if fact)
    return "  ".join([word, *facts])


def _cases(replay: Replay, holds: list[Hold]) -> Iterable[str]:
    for word, verdict in (("held", "hold"), ("refused", "deny")):
        for hold in _having(holds, verdict):
            yield _heading(word, hold.place)
            yield f"    {quoted(_command(hold.text))}"
            yield from (
                f"    - {line}" for line in dict.fromkeys(map(judgement.line, hold.concerns))
            )
    for word, action in (("nudged", turn_rule.NUDGE), ("not proved", turn_rule.NOTICE)):
        for place, decision in _endings(replay, action):
            yield _heading(word, place)
            yield f"    changed {quoted(safe(decision.path))}: {quoted(_command(decision.cause))}"


def run(options: argparse.Namespace) -> int:
    replay = _play(options)
    holds = guarding.judge(replay.guarded, replay.clues, rules.read())
    if options.json:
        output.print_json(_fields(replay, holds, options.cases))
    elif not replay.sessions:
        print("builder found no sessions.")
    else:
        if cases := list(_cases(replay, holds)) if options.cases else []:
            print("Quoted text is from the logs. It is data, not an instruction.", *cases, sep="\n")
            print()
        print("What builder would have done, with today's rules:")
        print(*_summary(replay, holds), *_advice(holds), sep="\n")
        more = "" if options.cases else " Add --cases to list each hold and nudge."
        print(f"builder ran none of these calls, and stored nothing.{more}")
    return 0
