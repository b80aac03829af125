"""The facts of `builder status` as the lines of one screen."""

from __future__ import annotations

import os
import textwrap

from builder_core.status.facts import Facts
from builder_core.switch import commands
from builder_core.text import table, times
from builder_core.text.quoting import one_line

_SHOWN_CHECKS = 5
_SHOWN_SENDS = 3
_LEAST_TITLE = 24
_NEEDS = {
    "answer": "The agent has a question. Answer it in that session.",
    "message": "The agent stopped at a held call or a limit. Go on in that session.",
}


def _ago(stamp: str) -> str:
    return times.ago(times.from_rfc3339(stamp) or 0)


def _path(path: str) -> str:
    home = os.path.expanduser("~")
    return "~" + path[len(home) :] if (path + os.sep).startswith(home + os.sep) else path


def _place(folder: str, branch: str | None) -> str:
    return f"{folder} on {branch}" if branch else folder


def _wait(wait: Facts) -> list[tuple[str, str]]:
    where = f" in {_path(wait['folder'])}" if wait["folder"] else ""
    title = f": {one_line(wait['title'], 60)}" if wait["title"] else ""
    who = f"{wait['harness']}{where}, {_ago(wait['at'])}{title}"
    if wait["for"] in _NEEDS:
        return [("", _NEEDS[wait["for"]]), ("", who)]
    sends, code = wait["summary"], wait["code"]
    more = len(sends) - _SHOWN_SENDS
    lines = [f"$ {wait['command']}"] if wait["command"] else []
    lines += [*sends[:_SHOWN_SENDS], *([f"and {more} more"] if more > 0 else []), who]
    how = "Answer at the prompt in that session." if wait["at_prompt"] else ""
    lines.append(how or f"To say yes: builder approve {code}")
    return [(code, lines[0]), *(("", line) for line in lines[1:])]


def _goal(facts: Facts) -> list[str]:
    goal = facts["goal"]
    if not goal:
        cause = facts["missing"].get("goal")
        return [f"unknown. {cause}" if cause else "none recorded"]
    return [f"{goal['outcome']} (for {goal['for']})"]


def _check(check: Facts) -> str:
    name = one_line(check["name"] or check["command"], 40) + " (a part)" * check["part"]
    when = f" (ran {_ago(check['at'])})" if check["at"] else ""
    return f"{name}: {check['cause']}{when}"


def _proof(facts: Facts) -> list[str]:
    proof = facts["proof"]
    if proof is None:
        return [f"unknown. {facts['missing']['proof']}"]
    if not proof["checks"]:
        return ["no check has run"]
    checks = sorted(proof["checks"], key=lambda check: check["state"] != "failed")
    more = len(checks) - _SHOWN_CHECKS
    return [
        "proved" if proof["proved"] else "not proved",
        *map(_check, checks[:_SHOWN_CHECKS]),
        *([f"and {more} more: builder report"] if more > 0 else []),
    ]


def _labelled(rows: list[tuple[str, str]], width: int) -> list[str]:
    """A word is never cut, so that a path or a command can be copied."""
    wrapper = textwrap.TextWrapper(
        width, subsequent_indent=" " * 11, break_long_words=False, break_on_hyphens=False
    )
    lines = []
    for label, text in rows:
        wrapper.initial_indent = f"  {one_line(label):<7}"
        lines += wrapper.wrap(one_line(text, 400)) or [""]
    return lines


def _waits(facts: Facts, width: int) -> list[str]:
    if facts["waits"] is None:
        return ["Waits for you", *_labelled([("", f"unknown. {facts['missing']['waits']}")], width)]
    rows = [row for wait in facts["waits"] for row in [("", ""), *_wait(wait)]][1:]
    return ["Waits for you", *_labelled(rows, width)] if rows else ["Nothing waits for you."]


def _loss(facts: Facts) -> list[str]:
    loss = facts["loss"]
    if not loss:
        return [f"unknown. {facts['missing']['loss']}"] if "loss" in facts["missing"] else []
    return [
        f"{', '.join(loss['lost'])} ({loss['harness']}, {_ago(loss['at'])})",
        f"$ {one_line(loss['command'], 60)}",
        f"To get it back: builder undo {loss['id']}",
    ]


def _work(facts: Facts, width: int) -> list[str]:
    parts = {"Goal": _goal(facts), "Proof": _proof(facts), "Lost": _loss(facts)}
    rows = [("" if n else name, line) for name in parts for n, line in enumerate(parts[name])]
    place = one_line(_place(_path(facts["checkout"]), facts["branch"]))
    return [f"Work in {place}", *_labelled(rows, width)]


def _sessions(facts: Facts, width: int) -> list[str]:
    """The title gets the room that the other columns leave."""
    sessions = facts["sessions"]
    if not sessions:
        return ["No agent session is live."]
    rest = table.lines(
        [
            one_line(each["state"]) + ("" if each["live"] else "?"),
            one_line(each["harness"]),
            one_line(_place(os.path.basename(each["checkout"]), each["branch"]), width // 4),
            _ago(each["updated"]),
        ]
        for each in sessions
    )
    room = max(width - max(map(len, rest)) - 4, _LEAST_TITLE)
    names = (each["title"] or each["role"] or f"session {each['id']}" for each in sessions)
    rows = table.lines([one_line(name, room), line] for name, line in zip(names, rest))
    doubt = [] if all(each["live"] for each in sessions) else ["  ? It is possibly closed."]
    return ["Sessions", *(f"  {row}" for row in rows), *doubt]


def _off(facts: Facts) -> list[str]:
    scopes = {"": facts["off"], **facts["parts_off"]}
    return [one_line(commands.describe(scope, part)) for part, scope in scopes.items() if scope]


def lines(facts: Facts, width: int) -> list[str]:
    blocks = [_waits(facts, width), _off(facts), _work(facts, width), _sessions(facts, width)]
    return [line for block in blocks if block for line in ["", *block]][1:]
