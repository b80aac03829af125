"""`builder sessions`: list, show and search the logs of each harness."""

from __future__ import annotations

import argparse
import json
import sys
from collections import deque
from collections.abc import Iterable, Iterator

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.harness.transcripts import Position, Turn
from builder_core.sessions import catalog, choosing, refresh, search, view
from builder_core.sessions.catalog import Session
from builder_core.sessions.refresh import Problem

_SHOWN_SESSIONS = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(usual_verb="list")
    verbs = parser.add_subparsers(dest="verb", required=True)
    listing = verbs.add_parser("list", help="list sessions, newest first (the default)")
    show = verbs.add_parser("show", help="print one session's turns")
    show.add_argument("session", metavar="SESSION", help="its id, or the start of it")
    show.add_argument("--last", type=output.count, metavar="N", help="only the last N turns")
    show.add_argument("--full", action="store_true", help="do not shorten tool calls")
    finding = verbs.add_parser("search", help="find the sessions that have some words")
    finding.add_argument("text", nargs="+", metavar="TEXT", help="plain words, all in one turn")
    for verb in (listing, finding):
        choosing.add_filters(verb)
        verb.add_argument(
            "--limit", type=output.count, help=f"default: {_SHOWN_SESSIONS}; all for `list --json`"
        )
        verb.add_argument("--resume", action="store_true", help="print each one's resume command")
    for verb in (listing, show, finding):
        output.add_json(verb)


def _scan(harness: str | None) -> catalog.Scan:
    with choosing.progress("Reading sessions") as progress:
        return catalog.scan(harness, progress=progress)


def _print_array(items: Iterable[object], end: str = "") -> None:
    """One item a line, as they come: a session can be larger than memory."""
    separator = ""
    print("[", end="")
    for item in items:
        print(f"{separator}\n{json.dumps(item)}", end="")
        separator = ","
    print(("\n]" if separator else "]") + end)


def _print_some(entries: list[str], total: int, otherwise: str) -> None:
    print("\n".join(entries) or otherwise)
    if total > len(entries):
        print(f"{total - len(entries):,} more. Add --limit {total} to see all.")


def _list(options: argparse.Namespace) -> None:
    filters, everything = choosing.filters(options), _scan(options.harness)
    found = catalog.narrow(everything.sessions, *filters)
    if options.json:
        _print_array(map(view.fields, found[: options.limit]))
    else:
        shown = [view.heading(s, options.resume) for s in found[: options.limit or _SHOWN_SESSIONS]]
        _print_some(shown, len(found), "builder found no sessions.")
    choosing.warn(everything.problems)


def _search(options: argparse.Namespace) -> None:
    words, filters = search.words_of(" ".join(options.text)), choosing.filters(options)
    everything, limit = _scan(options.harness), options.limit or _SHOWN_SESSIONS
    among = catalog.narrow(everything.sessions, *filters)
    with choosing.progress("Indexing for search") as progress:
        hits, problems = search.search(
            words, everything, among, harness=options.harness, limit=limit, progress=progress
        )
    if options.json:
        _print_array(map(view.hit_fields, hits[:limit]))
    else:
        shown = [view.hit_text(hit, options.resume) for hit in hits[:limit]]
        _print_some(shown, len(hits), "No session has those words.")
    choosing.warn(everything.problems + problems)


def _turns(session: Session, position: Position) -> Iterator[Turn]:
    reader = catalog.provider(session.harness)
    assert reader
    try:
        yield from reader.turns(session.log, position)
    except Exception as error:
        problem = Problem(session.harness, session.log.path, refresh.cause(error))
        raise BuilderError(str(problem), "Check that file, then try again.") from error


def _show(options: argparse.Namespace) -> None:
    session, position = catalog.find(options.session, _scan(None)), Position()
    turns: Iterable[Turn] = _turns(session, position)
    if options.last:
        turns = deque(turns, maxlen=options.last)
    if options.json:
        print(json.dumps(view.fields(session)).removesuffix("}") + ', "turns": ', end="")
        _print_array(map(view.turn_fields, turns), end="}")
    else:
        print(view.heading(session))
        for turn in turns:
            print("\n" + view.turn_text(turn, options.full))
    if position.skipped:
        print(f"builder skipped unreadable records: {position.skipped}.", file=sys.stderr)


def run(options: argparse.Namespace) -> int:
    {"list": _list, "show": _show, "search": _search}[options.verb](options)
    return 0
