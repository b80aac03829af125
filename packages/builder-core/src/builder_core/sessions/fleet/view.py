"""The fleet as JSON fields and as text."""

from __future__ import annotations

from typing import Any, Union

from builder_core.ledger.holds import Hold
from builder_core.presence.state import WAITS, WORKING
from builder_core.sessions.fleet.members import Member, hold_fields, shared_checkouts
from builder_core.system.matchblox import NoRows
from builder_core.text import payload, times
from builder_core.text.quoting import one_line

Console = Union[list[dict[str, Any]], NoRows]

_HEADINGS = {WAITS: "Waits for you", WORKING: "At work"}
_NONE = "No agent session is live. builder sees a session once its hooks have run there."


def _member_fields(member: Member) -> dict[str, object]:
    session, context = member.session, member.context
    return {
        "harness": session.harness,
        "id": session.id,
        "title": member.title,
        "own": member.is_own,
        "live": session.is_live,
        "state": session.state,
        "waits_for": session.waits_for,
        "holds": list(map(hold_fields, member.holds)),
        "updated": times.to_rfc3339(session.updated),
        "role": member.role,
        "lane": member.lane,
        "cwd": session.cwd,
        "checkout": session.root,
        "branch": member.branch,
        "model": session.model,
        "transcript": session.transcript,
        "context": {"percent": context.percent, "tokens": context.tokens, "window": context.window},
        "causes": member.causes,
    }


def _asking_first(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda row: (row.get("word") != "asks", row.get("word") == "idle"))


def _is_certain(group: list[Member]) -> bool:
    return sum(member.session.is_live is True for member in group) > 1


def fields(members: list[Member], console: Console) -> dict[str, object]:
    return {
        "sessions": [_member_fields(member) for member in members],
        "shared_checkouts": [
            {"checkout": root, "ids": [m.session.id for m in group], "certain": _is_certain(group)}
            for root, group in shared_checkouts(members).items()
        ],
        "matchblox": {
            "sessions": None if isinstance(console, NoRows) else _asking_first(console),
            "cause": console.cause if isinstance(console, NoRows) else None,
        },
    }


def _context(member: Member) -> str:
    percent, tokens = member.context.percent, member.context.tokens
    if percent is not None:
        return f"context {percent}%" if percent else "context under 1%"
    return f"context {tokens:,} tokens" if tokens else "context unknown"


def _name(member: Member) -> str:
    return f"{member.session.harness} {member.session.id}"


def _held(hold: Hold) -> str:
    return f"held as {hold.code}: {hold.about.get('command') or '; '.join(hold.about['summary'])}"


def _entry(member: Member) -> list[str]:
    session = member.session
    role = f"{member.role}: " if member.role else ""
    place = f"{session.root} on {member.branch}" if member.branch else session.root
    details = [
        f'"{one_line(member.title, 74)}"' if member.title else "",
        f"needs {session.waits_for}" if session.waits_for else "",
        *map(_held, member.holds),
        f"{place}, {_context(member)}, last active {times.ago(session.updated)}",
        f"lane: {member.lane}" if member.lane else "",
        f"possibly closed: {session.doubt}" if session.doubt else "",
    ]
    head = f"{one_line(role, 100)} {one_line(_name(member))}".lstrip()
    return [
        f"  {head}{' (this session)' if member.is_own else ''}",
        *(f"    {one_line(detail, 500)}" for detail in details if detail),
    ]


def _warning(root: str, group: list[Member]) -> str:
    names = ", ".join(one_line(member.role or _name(member), 60) for member in group)
    return (
        f"Warning: {len(group)} sessions {'share' if _is_certain(group) else 'possibly share'} "
        f"the checkout {one_line(root)}: {names}. Give each its own with `git worktree add`."
    )


def _console_line(row: dict[str, Any]) -> str:
    used = row.get("context_pct")
    details = [payload.text(row, key) for key in ("word", "reason", "repo")]
    details.append(f"context {used:.0f}%" if isinstance(used, (int, float)) and used > 0 else "")
    name = payload.text(row, "name") or payload.text(row, "pane") or "no name"
    return "  " + one_line(f"{name}: {', '.join(filter(None, details))}")


def text(members: list[Member], console: Console) -> str:
    groups: dict[str, list[str]] = {}
    for member in members:
        groups.setdefault(_HEADINGS.get(member.session.state, "Idle"), []).extend(_entry(member))
    blocks = ["\n".join([heading, *lines]) for heading, lines in groups.items()]
    if isinstance(console, NoRows):
        blocks = blocks or [_NONE]
        blocks += [f"Left out: {console.cause}."] if console.failed else []
    elif console:
        heading = "In matchblox (it gives no session ids, so a session can be in both lists)"
        lines = [heading if blocks else "In matchblox", *map(_console_line, _asking_first(console))]
        blocks.append("\n".join(lines))
    blocks += [_warning(root, group) for root, group in shared_checkouts(members).items()]
    return "\n\n".join(blocks) or _NONE
