"""`builder explain`"""

from __future__ import annotations

import argparse
import os
import shlex
import sys

from builder_core.commands import output
from builder_core.guards import judgement, policy, preset
from builder_core.guards.concern import Concern
from builder_core.harness.events import Tool
from builder_core.hooks import pre_tool
from builder_core.ledger import rules
from builder_core.ledger.rules import Rule
from builder_core.text.masking import mask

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


def run(options: argparse.Namespace) -> int:
    text = options.text[0] if len(options.text) == 1 else shlex.join(options.text)
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    concerns = pre_tool.concerns(Tool("shell", command=text), os.getcwd())
    judged = judgement.Judgement(concerns, rules.read() if concerns else [], os.getcwd())
    if options.json:
        output.print_json(
            {
                "verdict": judged.verdict,
                "sends": [_row(c, rule) for c, rule in judged.rules.items() if c.is_send],
                "other": [_row(c, rule) for c, rule in judged.rules.items() if not c.is_send],
            }
        )
    else:
        print(f"{judged.verdict}: {_MEANINGS[judged.verdict]}")
        for concern, rule in judged.rules.items():
            _print(concern, rule)
    return 0
