"""Give logged calls to the guard: with the person's rules, and with and without the preset."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.guards import concern, inspection, policy, preset
from builder_core.guards.concern import Concern
from builder_core.guards.judgement import Judgement
from builder_core.guards.reading import Reading
from builder_core.harness.events import Tool
from builder_core.harness.transcripts import ToolCall
from builder_core.ledger.rules import Rule
from builder_core.replay.stand_ins import Clues, StandIns
from builder_core.system.repository import repository_of


class Place(NamedTuple):
    harness: str
    session: str
    at: float | None


class Logged(NamedTuple):
    place: Place
    call: ToolCall
    folder: str
    branch: str | None

    @property
    def text(self) -> str:
        call = self.call
        return call.input if call.kind == "shell" else f"{call.name} {call.input}"


class Narrow(NamedTuple):
    kind: str
    destination: str
    #: None if the call had no repository, or that one is gone.
    repository: str | None


class Hold(NamedTuple):
    """A call that has concerns."""

    place: Place
    #: "hold", "deny", or "allow" if the person's rules cover it.
    verdict: str
    text: str
    #: Those that gave the verdict.
    concerns: list[Concern]
    held_without_preset: bool
    held_with_preset: bool
    #: The rules that it needs beside the preset. None stands for a concern that no rule can cover.
    needs: frozenset[Narrow | None]


def _tool(logged: Logged, folder: str) -> Tool:
    call = logged.call
    if call.kind != "mcp":
        command = call.input if call.kind == "shell" else ""
        if folder != logged.folder:  # for `cd FOLDER` and `git -C FOLDER`
            whole = rf"(?<![\w./-]){re.escape(logged.folder)}/?(?![\w./-])"
            command = re.sub(whole, lambda _: folder, command)
        return Tool(call.kind, call.name, command=command, paths=[*call.paths])
    arguments = None
    with suppress(ValueError, RecursionError):  # a transcript cuts long arguments
        arguments = json.loads(call.input)
    server, _, name = call.name.removeprefix("mcp__").partition("__")
    server, name = (server, name) if name else ("", server)
    return Tool("mcp", name, server=server, arguments=arguments if type(arguments) is dict else {})


def inspect(logged: Logged, folder: str) -> tuple[Reading | None, list[Concern]]:
    """The call's concerns, as if it ran in `folder`."""
    try:
        read = Reading(_tool(logged, folder), folder)
        return read, inspection.concerns(read, logged.place.harness)
    except Exception as error:  # the hook holds such a call too
        why = f"builder could not check it ({type(error).__name__})"
        return None, [concern.of_kind(concern.UNREAD, why, logged.text, None)]


def _need(each: Concern, rule: Rule | None, top: str) -> Narrow | None:
    found = None if rule else policy.narrow_rule(each)  # the person chose an `ask` rule
    if found is None:
        return None
    kind, destination, repository = found
    return Narrow(kind, destination, None if (repository or top).startswith(top) else repository)


def _hold(logged: Logged, folder: str, rules: list[Rule], top: str) -> Hold | None:
    found = inspect(logged, folder)[1]
    if not found:
        return None
    own = repository_of(folder) if any(each.send.act for each in found) else None
    given = [policy.preset_rule(own)] if own else []
    others = [rule for rule in rules if rule.effect != preset.EFFECT]
    today, without, with_preset = (
        Judgement(found, known, folder) for known in (rules, others, rules + given)
    )
    deciding = today.refused or list(today.denied) or today.uncovered or found
    needs = frozenset(_need(each, with_preset.rules[each], top) for each in with_preset.uncovered)
    held = (without.verdict == "hold", with_preset.verdict == "hold")
    return Hold(logged.place, today.verdict, logged.text, deciding, *held, needs)


def judge(calls: Iterable[Logged], clues: Clues, rules: list[Rule]) -> list[Hold]:
    holds = []
    with tempfile.TemporaryDirectory(prefix="builder-replay-") as top:
        top = os.path.realpath(top)
        stand_ins = StandIns(top, clues)
        for logged in calls:
            try:
                folder = stand_ins.of(logged.folder, logged.branch)
            except (BuilderError, OSError, ValueError):  # its sends then have no known destination
                folder = logged.folder
            holds.append(_hold(logged, folder, rules, top))
    return [hold for hold in holds if hold]
