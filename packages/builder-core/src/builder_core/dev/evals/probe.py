"""Print the transcript or the ledger of the home that this process runs in, as JSON."""

from __future__ import annotations

import json
import sys

from builder_core.harness import registry
from builder_core.harness.transcripts import Position
from builder_core.ledger.records import Reader
from builder_core.record.line import Line


def _sessions(harness: str) -> list[dict[str, object]]:
    provider = registry.transcript(harness)
    assert provider, "a harness that runs evals has transcripts"
    found: list[dict[str, object]] = []
    for log in sorted(provider.logs(), key=lambda log: log.modified):
        summary = provider.summarize(log, None)
        turns = [
            {**vars(turn), "tool": turn.tool and vars(turn.tool)}
            for turn in provider.turns(log, Position())
        ]
        found.append({"is_subagent": bool(summary.parent), "model": summary.model, "turns": turns})
    return found


def _records(folder: str, kind: str) -> list[str]:
    places = {"", Line(folder).repository}
    with Reader(folder) as reader:
        found = [record for place in places for record in reader.find(kind, None, place)]
    return [" ".join([kind, r.topic, *(f"{k}={v}" for k, v in r.data.items())]) for r in found]


if __name__ == "__main__":
    folder, question, subject = sys.argv[1:]
    print(json.dumps(_sessions(subject) if question == "sessions" else _records(folder, subject)))
