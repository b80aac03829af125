"""`builder report`"""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from typing import Any

from builder_core.basics.quoting import markdown, one_line
from builder_core.commands import output
from builder_core.habits.record import report

_STATES = {"held": "waits for a yes", "denied": "refused by a rule", "run": "sent"}


def configure(parser: argparse.ArgumentParser) -> None:
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--markdown", action="store_true", help="print Markdown")
    output.add_json(formats)


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else text + "."


def _evidence(check: dict[str, Any]) -> str:
    took = f", in {check['seconds']:g} s" if check["state"] == "fresh" and check["seconds"] else ""
    return f"{check['command']}: {check['state']} ({check['cause']}{took})"


def _send(send: dict[str, Any]) -> str:
    by = f" ({send['by']})" if send["by"] else ""
    return (
        f"{send['kind']} to {send['destination']}: {_STATES.get(send['state'], send['state'])}{by}"
    )


def _parts(data: dict[str, Any]) -> dict[str, list[str]]:
    calls = [
        f"{_sentence(call['text'])} Why: {_sentence(call['why'])}"
        + (" The person's call." if call["by"] == "person" else "")
        for call in data["calls"]
    ]
    evidence = [*map(_evidence, data["evidence"]), *([] if data["proved"] else ["Not proved."])]
    parts = {
        ("For", "for"): [f"{data['for']}: {data['outcome']}"],
        ("Non-goals", "non_goals"): data["non_goals"],
        ("Calls", "calls"): calls,
        ("Evidence", "evidence"): evidence,
        ("Outside", "outside"): list(map(_send, data["outside"])),
    }
    missing = data["missing"]
    return {
        title: [missing[key]] if key in missing else lines for (title, key), lines in parts.items()
    }


def _render(parts: dict[str, list[str]], title: str, clean: Callable[[str], str], gap: str) -> str:
    blocks = []
    for name, lines in parts.items():
        items = [clean(str(line)) for line in lines]
        body = f" {items[0]}" if len(items) == 1 else gap + "\n".join(f"- {item}" for item in items)
        blocks.append(title.format(name) + body)
    return gap.join(blocks)


def as_text(data: dict[str, Any]) -> str:
    return _render(_parts(data), "{}:", lambda line: one_line(line, 10_000), "\n")


def _as_markdown(data: dict[str, Any]) -> str:
    return _render(_parts(data), "**{}:**", markdown, "\n\n")


def run(options: argparse.Namespace) -> int:
    data = report.build(os.getcwd())
    text = (_as_markdown if options.markdown else as_text)(data)
    output.report(options, data, text)
    return 0
