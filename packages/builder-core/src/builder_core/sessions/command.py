"""`builder sessions`"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.harness.transcripts import Position, Turn
from builder_core.sessions import catalog, choosing, refresh, search
from builder_core.sessions.catalog import Session
from builder_core.sessions.refresh import Problem
from builder_core.sessions.safe_text import plain, safe
from builder_core.text import times
from builder_core.text.quoting import one_line

_SHOWN_SESSIONS = 20
_SHOWN_LINES, _SHOWN_CHARACTERS = 6, 600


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


def _label(text: str | None) -> str | None:
    return text and plain(text)


@cache
def _resume_words(harness: str) -> tuple[str, ...]:
    return tuple(getattr(catalog.provider(harness), "RESUME", ()))


def _resume(session: Session) -> str | None:
    """A log names the id and the folder, so neither may become an option or a control."""
    words, cwd = _resume_words(session.harness), session.summary.cwd
    if not words or session.summary.parent or session.id.startswith("-"):
        return None
    command = shlex.join([*words, session.id])
    if cwd and cwd.startswith("/") and os.path.isdir(cwd):  # a worktree can be gone
        command = f"cd {shlex.quote(cwd)} && {command}"
    # fish reads a backslash inside quotes in its own way.
    return command if command.isprintable() and "\\" not in command else None


def fields(session: Session) -> dict[str, object]:
    summary = session.summary
    shown: dict[str, object] = {
        "id": plain(session.id),
        "harness": session.harness,
        "cwd": _label(summary.cwd),
        "branch": _label(summary.branch),
        "model": _label(summary.model),
        "title": summary.title,
        "started": times.to_json(summary.started),
        "updated": times.to_json(summary.updated),
        "tokens": summary.tokens._asdict() if summary.tokens else None,
    }
    why = session.problem or "The log does not give it."
    return {
        **shown,
        "missing": {name: why for name, value in shown.items() if value is None},
        "path": session.log.path,
        "subagents": [plain(log.id) for log in session.subagents],
        "skipped": None if session.problem else summary.skipped,
        "problem": session.problem,
        "resume": _resume(session),
    }


def _heading(session: Session, with_resume: bool = False) -> str:
    summary = session.summary
    facts = [
        plain(session.id),
        session.harness,
        times.local(session.updated),
        f"{sum(summary.tokens):,} tokens" if summary.tokens else "tokens unknown",
        plain(summary.cwd or "folder unknown"),
        f"(unreadable records: {summary.skipped})" if summary.skipped else "",
        "(could not be read)" if session.problem else "",
    ]
    lines = ["  ".join(one_line(fact) for fact in facts if fact), one_line(summary.title or "", 96)]
    if with_resume:
        lines.append(_resume(session) or "(builder knows no command that resumes it)")
    return "\n    ".join(filter(None, lines))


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
        _print_array(map(fields, found[: options.limit]))
    else:
        shown = [_heading(s, options.resume) for s in found[: options.limit or _SHOWN_SESSIONS]]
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
        _print_array(map(_hit_fields, hits[:limit]))
    else:
        shown = [_hit_text(hit, options.resume) for hit in hits[:limit]]
        _print_some(shown, len(hits), "No session has those words.")
    choosing.warn(everything.problems + problems)


def _hit_fields(hit: search.Hit) -> dict[str, object]:
    first = [{**match._asdict(), "at": times.to_json(match.at)} for match in hit.first]
    return {**fields(hit.session), "matching_turns": hit.turns, "matches": first}


def _hit_text(hit: search.Hit, with_resume: bool) -> str:
    lines = [f"    > {match.role}: {match.excerpt}" for match in hit.first]
    if hit.turns > len(lines):
        lines.append(f"    > and {hit.turns - len(lines):,} more")
    return "\n".join([_heading(hit.session, with_resume), *lines])


def _turn_fields(turn: Turn) -> dict[str, object]:
    call = turn.tool
    tool = call and {
        "kind": call.kind,
        "name": plain(call.name),
        "input": safe(call.input),
        "paths": list(map(plain, call.paths)),
        "output": call.output and safe(call.output),
        "passed": call.passed,
    }
    texts = {"text": safe(turn.text), "branch": turn.branch and safe(turn.branch)}
    return {**vars(turn), **texts, "at": times.to_json(turn.at), "tool": tool}


def _turn_text(turn: Turn, is_full: bool) -> str:
    def block(text: str, may_cut: bool) -> str:
        whole = shown = safe(text).strip("\n")
        if may_cut and not is_full:
            shown = "\n".join(whole[:_SHOWN_CHARACTERS].split("\n")[:_SHOWN_LINES])
        rest = f"\n[{len(whole) - len(shown):,} more characters]" if shown != whole else ""
        return "\n".join(f"    {line}".rstrip() for line in (shown + rest).split("\n"))

    when = "" if turn.at is None else times.local(turn.at, "%Y-%m-%d %H:%M:%S")
    head, call = f"{turn.role}  {when}".rstrip(), turn.tool
    if call is None:
        return f"{head}\n{block(turn.text, turn.role == 'note')}"
    state = "no result" if call.output is None else "failed" if call.passed is False else ""
    head = f"{head}  {one_line(plain(call.name), 80)}  {state}".rstrip()
    result = block(f"-> {call.output}", True) if call.output else ""
    return "\n".join(filter(None, (head, block(call.input, True), result)))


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
        print(json.dumps(fields(session)).removesuffix("}") + ', "turns": ', end="")
        _print_array(map(_turn_fields, turns), end="}")
    else:
        print(_heading(session))
        for turn in turns:
            print("\n" + _turn_text(turn, options.full))
    if position.skipped:
        print(f"builder skipped unreadable records: {position.skipped}.", file=sys.stderr)


def run(options: argparse.Namespace) -> int:
    {"list": _list, "show": _show, "search": _search}[options.verb](options)
    return 0
