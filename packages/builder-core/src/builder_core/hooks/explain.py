"""`builder explain`"""

from __future__ import annotations

import argparse
import os
import shlex
import sys

from builder_core.commands import output
from builder_core.guards import inspection, judgement, policy, preset
from builder_core.guards.concern import Concern
from builder_core.guards.reading import Reading
from builder_core.harness.events import Tool
from builder_core.hooks import pre_tool
from builder_core.ledger import rules
from builder_core.ledger.rules import Rule
from builder_core.switch import state as switch
from builder_core.text.masking import mask
from builder_core.text.quoting import one_line
from builder_core.undo.call import foresee, reasons
from builder_core.undo.losses import Losses

_MOST_SAVED = 10
_MEANINGS = {
    "pass": "builder sees no send in it.",
    "allow": "a rule covers each send.",
    "hold": "it needs the person's yes.",
    "deny": "builder refuses it.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "text", nargs="+", metavar="COMMAND", help="shell text in quotes, or - for standard input"
    )
    output.add_json(parser)


def _row(concern: Concern, rule: Rule | None) -> dict[str, object]:
    send = concern.send
    return {
        "kind": send.kind,
        "destination": mask(send.destination) or None,
        "exact": send.exact,
        "why": mask(send.why),
        "rule": rule and rule.id,
    }


def _print(concern: Concern, rule: Rule | None) -> None:
    print(f"- {judgement.line(concern)}")
    narrow = policy.narrow_rule(concern)
    if rule:
        print(f"  {policy.describe(rule)}")
        return
    if policy.preset_would_cover(concern):
        print(f"  To allow routine work: {preset.COMMAND}")
    if narrow:
        print(f"  To allow it: builder rules add allow {mask(shlex.join(narrow[:2]))}")


def _saved(losses: Losses) -> list[dict[str, str]]:
    rows = []
    for root, wanted in losses.wanted.items():
        named = [("path", path) for path in wanted.paths]
        named += [("staged", each.path) for each in wanted.staged]
        named += [(ref.kind, ref.name) for ref in wanted.refs]
        rows += [{"root": root, "kind": kind, "name": name} for kind, name in named]
    return rows


def _print_saved(rows: list[dict[str, str]]) -> None:
    print("Before the call, builder saves this for `builder undo`:")
    for row in rows[:_MOST_SAVED]:
        name = row["name"].removeprefix(os.getcwd() + os.sep)
        print(one_line(f"- {name}" if row["kind"] == "path" else f"- {name} ({row['kind']})"))
    if len(rows) > _MOST_SAVED:
        print(f"- and {len(rows) - _MOST_SAVED} more")


def run(options: argparse.Namespace) -> int:
    text = options.text[0] if len(options.text) == 1 else shlex.join(options.text)
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    call = Reading(Tool("shell", command=text), os.getcwd())
    concerns, saved = pre_tool.concerns(call, call.cwd), []
    with inspection.Step(concerns, call):
        if not switch.is_off("undo", call.cwd) and (losses := pre_tool.losses_of(call, call.cwd)):
            failed = foresee(losses)
            concerns += pre_tool.loss_concerns(call, reasons(losses, failed))
            saved = [row for row in _saved(losses) if row["root"] not in failed]
    judged = judgement.Judgement(concerns, rules.read() if concerns else [], os.getcwd())
    if options.json:
        output.print_json(
            {
                "verdict": judged.verdict,
                "sends": [_row(c, rule) for c, rule in judged.rules.items() if c.is_send],
                "other": [_row(c, rule) for c, rule in judged.rules.items() if not c.is_send],
                "saves": saved,
            }
        )
    else:
        print(f"{judged.verdict}: {_MEANINGS[judged.verdict]}")
        for concern, rule in judged.rules.items():
            _print(concern, rule)
        if saved:
            _print_saved(saved)
    return 0
