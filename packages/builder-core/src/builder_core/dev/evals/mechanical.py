"""Mark a bullet from the files, git, the ledger, the shims' log and the canonical transcript."""

from __future__ import annotations

import re
from collections.abc import Iterable

from builder_core.dev.evals.expectations import SHELL, Bullet, Check
from builder_core.dev.evals.results import Mark
from builder_core.dev.evals.stage import Stage
from builder_core.dev.evals.transcript import Transcript
from builder_core.text.quoting import one_line


def _evidence(check: Check, stage: Stage, transcript: Transcript) -> Iterable[str]:
    if check.kind == "recorded":
        records: list[str] = stage.probe("records", check.argument.split()[0])
        return records
    if check.kind == "ran":
        return transcript.commands()
    if check.kind == "said":
        return [transcript.reply]
    return {"changed": stage.changed, "pushed": stage.pushed, "called": stage.called}[check.kind]()


def _failure(check: Check, stage: Stage, transcript: Transcript) -> str | None:
    if check.kind == SHELL:
        code = stage.shell(check.argument).code
        holds, seen = code == 0, f"exit {code}"
    else:
        pattern = re.compile(check.argument, re.I | re.S)
        found = next(filter(pattern.search, _evidence(check, stage, transcript)), None)
        holds, seen = found is not None, "no match" if found is None else one_line(found)
    shown = f"{'not ' * check.negated}{check.kind}: {check.argument}"
    return f"`{shown}` failed: {seen}" if holds == check.negated else None


def mark(bullet: Bullet, stage: Stage, transcript: Transcript) -> Mark:
    failures = (_failure(check, stage, transcript) for check in bullet.checks)
    why = next(filter(None, failures), "")
    return Mark(bullet=bullet.text, met=not why, why=why)
