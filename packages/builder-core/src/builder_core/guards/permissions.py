"""Hold a call by the `permissions` of builder.json, on a harness whose own files cannot.

`builder sync` lists those entries in one file, and wires a project hook that comes here. The
plugin's hook never does, so a repository with no such entry pays nothing.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from builder_core.guards import concern, targets
from builder_core.guards.reading import Reading
from builder_core.harness import registry
from builder_core.harness.events import Event, Verdict
from builder_core.harness.surface import PERMISSIONS_HOOK, Permissions
from builder_core.system import files, hooklog
from builder_core.text.quoting import one_line

FILE = ".builder/permissions.txt"
#: After a harness's name in the file: it has this ask entry too, and can miss a call.
SHARED = "+"
EFFECTS, KINDS = ("deny", "ask"), ("commands", "read", "edit")
_ACTS = {"commands": "running", "read": "reading", "edit": "editing"}


class Limit(NamedTuple):
    effect: str
    kind: str
    pattern: str

    def act(self) -> str:
        return one_line(f"{_ACTS[self.kind]} `{self.pattern}`", 300)


def text(held: dict[Limit, list[str]]) -> str:
    """The file, from each entry and the harnesses on which the hook holds it."""
    return "".join(f"{','.join(names)} {' '.join(limit)}\n" for limit, names in held.items())


def _asks_itself(form: Permissions | None, pattern: str, event: Event) -> bool:
    """Whether the harness sees this command, so that a hold would be a second question."""
    script = event.tool.command
    if form is None or (form.blind_to and re.search(form.blind_to, script)):
        return False
    # A quoted text can hold a separator, and a command that only a child shell sees.
    plain = re.sub(r"""'[^']*'|"(?:[^"\\]|\\.)*"|<<(?s:.*)""", "_", script)
    return targets.has_command(pattern, [part.strip() for part in re.split(r"[;&|\n]", plain)])


def _listed(root: str, harness: str, form: Permissions | None, event: Event) -> Iterator[Limit]:
    lines = [line.strip() for line in files.read(os.path.join(root, FILE)).split("\n")]
    rows = [line.split(None, 3) for line in lines if line]
    if not rows or any(len(r) < 4 or r[1] not in EFFECTS or r[2] not in KINDS for r in rows):
        raise ValueError(f"{FILE} is damaged")
    for names, effect, kind, pattern in rows:
        is_shared = harness + SHARED in names.split(",")
        if harness in names.split(",") or (is_shared and not _asks_itself(form, pattern, event)):
            yield Limit(effect, kind, pattern)


def _met(limits: list[Limit], call: Reading, root: str) -> list[Limit]:
    kinds = {limit.kind for limit in limits}
    commands = targets.commands(call) if "commands" in kinds else set()
    paths = {"read": targets.read, "edit": targets.edited}
    touched = {kind: targets.places(paths[kind](call)) for kind in kinds & paths.keys()}
    return [
        limit
        for limit in limits
        if (
            targets.has_command(limit.pattern, commands)
            if limit.kind == "commands"
            else targets.has_path(limit.pattern, touched[limit.kind], root)
        )
    ]


def _ask(event: Event, call: Reading, reasons: list[str]) -> Verdict:
    from builder_core.guards import hold_text, inspection, judgement
    from builder_core.ledger import rules, store

    if not registry.has_plugin(event.harness):  # its answer has no form for a hold
        why = hold_text.refused(reasons)
        return Verdict(deny=f"{why}\nThis harness cannot ask, so leave the call to the person.")
    asks = registry.adapter(event.harness).ASKS
    if asks and event.attended:
        return Verdict(hold=hold_text.held(reasons, hold_text.at_the_prompt(None)))
    with store.reading() as db:
        known = rules.active(db)
    sends = judgement.Judgement(inspection.concerns(call, event.harness), known, event.cwd)
    # The plugin's hook judges this call too, and must not take this verdict for its own.
    event.tool.id += PERMISSIONS_HOOK
    action = repr((event.tool.name, call.script, call.edits, event.tool.reads))
    found = [concern.of_kind(concern.PERMISSION, why, action, event.cwd) for why in reasons]
    # If that hook holds the call too, the two yeses come one by one. So this one must last.
    return judgement.decide(event, found, asks, spends=sends.verdict != "hold")


def _answer(event: Event, harness: str, root: str) -> Verdict:
    call = Reading(event.tool, event.cwd)
    surface = registry.surface(harness)
    met = _met(
        list(_listed(root, harness, surface.permissions if surface else None, event)), call, root
    )
    if denied := [limit.act() for limit in met if limit.effect == "deny"]:
        return Verdict(
            deny=f"This repository's builder.json denies {denied[0]}. No part of the call ran. "
            'Do not try another route. Tell the person: they can run it, or change "permissions".'
        )
    reasons = [f"builder.json asks before {limit.act()}" for limit in met]
    if call.problem:
        reasons.append(f"builder cannot check it against builder.json. {call.problem}")
    return _ask(event, call, reasons) if reasons else Verdict()


def answer(event: Event, harness: str, root: str) -> Verdict:
    """`harness` is the one whose file has the hook. A check that fails stops the call."""
    if event.tool.kind == "other" and not event.tool.reads:
        return Verdict()
    try:
        return _answer(event, harness, root)
    except Exception as error:
        return Verdict(
            deny=f"builder could not check this repository's permissions. {hooklog.cause(error)} "
            "Stop and tell the person to run `builder sync --force`, then `builder doctor`."
        )
