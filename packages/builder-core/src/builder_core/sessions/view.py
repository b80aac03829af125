"""A session, a search hit and a turn, each as text and as JSON fields."""

from __future__ import annotations

import os
import shlex
from functools import cache

from builder_core.harness.transcripts import Turn
from builder_core.sessions import catalog, search
from builder_core.sessions.catalog import Session
from builder_core.sessions.safe_text import plain, safe
from builder_core.text import times
from builder_core.text.quoting import one_line

_SHOWN_LINES, _SHOWN_CHARACTERS = 6, 600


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


def heading(session: Session, with_resume: bool = False) -> str:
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


def hit_fields(hit: search.Hit) -> dict[str, object]:
    first = [{**match._asdict(), "at": times.to_json(match.at)} for match in hit.first]
    return {**fields(hit.session), "matching_turns": hit.turns, "matches": first}


def hit_text(hit: search.Hit, with_resume: bool) -> str:
    lines = [f"    > {match.role}: {match.excerpt}" for match in hit.first]
    if hit.turns > len(lines):
        lines.append(f"    > and {hit.turns - len(lines):,} more")
    return "\n".join([heading(hit.session, with_resume), *lines])


def turn_fields(turn: Turn) -> dict[str, object]:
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


def turn_text(turn: Turn, is_full: bool) -> str:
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
