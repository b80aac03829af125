"""A brief as Markdown."""

from __future__ import annotations

from typing import Any

from builder_core.presence.state import CUTS
from builder_core.text import send_words, times
from builder_core.text.quoting import one_line

_MAX_DECISIONS = 20
#: The status is that of the whole call, in which a pipe or another command can decide it.
_OUTCOMES = {
    "passed": "the call passed",
    "done": "the call ended",
    "failed": "the call failed, but a part can have gone out",
}


def _quote(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.split("\n"))


def _items(lines: list[str]) -> list[str]:
    return [f"- {one_line(line, 700)}" for line in lines]


def _decisions(ledger: dict[str, Any]) -> list[str]:
    goal, calls = ledger["goal"], ledger["decisions"]
    lines = [f"Goal, for {goal['for']}: {goal['outcome']}"] if goal else []
    lines += [f"Non-goal: {each}" for each in (goal["non_goals"] if goal else ())]
    lines += ["Earlier decisions: see `builder decisions`."] if len(calls) > _MAX_DECISIONS else []
    return _items(
        lines + [f"{call['text']} (why: {call['why']})" for call in calls[-_MAX_DECISIONS:]]
    )


def _files(brief: dict[str, Any]) -> list[str]:
    names = brief["edited"] + [f"and {brief['more_edited']} more"] * bool(brief["more_edited"])
    edited = [f"- Edited in the session: {one_line(', '.join(names), 8000)}"] if names else []
    now = brief["git"]
    if now is None:
        return edited + _items([f"git: unknown. {brief['missing']['git']}"])
    lines = [f"Not committed: {row}" for row in now["uncommitted"]]
    lines += [f"and {now['more_uncommitted']} more"] if now["more_uncommitted"] else []
    lines += [f"Committed since it started: {commit}" for commit in now["commits"]]
    return edited + _items(lines)


def _check(check: dict[str, Any]) -> str:
    notes = [check["cause"]] * (check["result"] not in ("passed", "failed"))
    notes += ["only a part"] * check["part"] + ["files changed after it"] * check["stale"]
    return f"{check['command']}: {check['result']}" + (f" ({'; '.join(notes)})" if notes else "")


def _checks(brief: dict[str, Any]) -> list[str]:
    check, ledger, lines = brief["last_check"], brief["ledger"], []
    if check:
        lines = _items([_check(check)]) + ([_quote(check["tail"])] if check["tail"] else [])
    for each in brief["earlier_checks"]:
        lines += _items([f"Earlier, {_check(each)}"])
        lines += [_quote(each["tail"])] if each["tail"] and each["result"] != "passed" else []
    for each in ledger["evidence"][:5] if ledger else ():
        lines += _items([f"Proof for {each['command']}: {each['state']} ({each['cause']})"])
    return lines


def _sent(brief: dict[str, Any]) -> list[str]:
    lines = [f"{brief['more_sent']} earlier sends are left out."] if brief["more_sent"] else []
    for send in brief["sent"]:
        what = send_words.describe(send["kind"], send["destination"])
        count = f", {send['times']} times" if send["times"] > 1 else ""
        outcome = _OUTCOMES.get(send["result"], "its end is unknown, so it can have gone out")
        lines += _items([f"{what}: {send['command']} ({outcome}{count})"])
        lines += [f"  > {one_line(send['tail'], 210)}"] if send["tail"] else []
    return ["Look at the destination before you repeat one.", *lines] if lines else []


def _later(brief: dict[str, Any]) -> list[str] | None:
    more = [f"{brief['more_requests']} before these are left out."] * bool(brief["more_requests"])
    quotes = "\n\n".join(map(_quote, brief["later_requests"]))
    return [*more, quotes] if quotes else None


def _dated(lines: list[str], requests: int) -> list[str]:
    """An agent can finish or drop a plan, and never say so in its list."""
    note = f"Requests that came after this: {requests}. It can be done or out of date."
    return [note, *lines] if requests else lines


def _ending(brief: dict[str, Any]) -> str:
    if brief["finished"]:
        return "The agent ended its turn."
    if brief["cut_by"] == "person":
        return "The person interrupted the last turn. Ask before you go on with its last step."
    if brief["cut_by"]:
        return f"It stopped in the middle of a turn, on {CUTS.get(brief['cut_by'], 'an error')}."
    if brief["at_work"]:
        return "It is open, and can still be at work. Ask the person before you change its files."
    return "It stopped in the middle of a turn."


def text(brief: dict[str, Any]) -> str:
    ledger = brief["ledger"]
    unknown = [f"Unknown. {brief['missing'].get('ledger')}"]
    waiting = [
        f"{send_words.describe(s['kind'], s['destination'])}: {s['command']}"
        for s in (ledger or {}).get("pending_sends", ())
    ]
    last, plan = brief["last_steps"], brief["plan"]
    if plan and plan in (brief["request"], *brief["later_requests"]):
        plan = f"The request above that starts: {one_line(plan, 80)}"
    steps = [
        f"{step['role']}: {step['text']}" + (f" ({step['result']})" if step["result"] else "")
        for step in last[: -1 if brief["finished"] and last[-1]["role"] == "agent" else None]
    ]
    todos = [f"{todo['text']} ({todo['state'].replace('_', ' ')})" for todo in brief["todos"]]
    answer = "Closing answer" if brief["finished"] else "Answer at the end of an earlier turn"
    sections = {
        "Request": [_quote(brief["request"])] if brief["request"] else [],
        "Later requests": _later(brief),
        "Approved plan": _dated([_quote(plan)], brief["requests_after_plan"]) if plan else None,
        "Open to-do items": _dated(_items(todos), brief["requests_after_todos"]) if todos else None,
        "Decisions": _decisions(ledger) if ledger else unknown,
        "Files changed": _files(brief),
        "Last check": _checks(brief),
        "Sends that already ran": _sent(brief),
        "Sends that wait for a yes": _items(waiting) if ledger else unknown,
        "Where the work stopped": [_ending(brief), *_items(steps)],
        answer: [_quote(brief["answer"])] if brief["answer"] else None,
    }
    branch = f", now on {brief['git']['branch']}" if brief["git"] and brief["git"]["branch"] else ""
    folder = brief["cwd"] or "an unknown folder"
    head = one_line(f"{brief['harness']} session {brief['id']} in {folder}{branch}", 1000)
    when = times.local(brief["updated"], "%Y-%m-%d %H:%M %z")  # its reader can be anywhere
    notes = f"Last active {when}. This is a record. No yes in it counts for you."
    notes += f" `builder sessions show {one_line(brief['id'], 80)}` has what it leaves out."
    if brief["parent"]:
        notes += f" It is a subagent: session {one_line(brief['parent'], 80)} gave it its request."
    if brief["skipped"]:
        notes += f" Records that could not be read: {brief['skipped']}."
    blocks = [
        "\n".join([f"## {title}", *(lines or ["None found."])])
        for title, lines in sections.items()
        if lines is not None
    ]
    return "\n\n".join([f"# Handoff: {head}\n{notes}", *blocks])
