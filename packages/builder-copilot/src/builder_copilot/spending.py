"""A session's tokens. Copilot CLI 1.0.102 logs each request. Older ones log totals at each exit."""

from __future__ import annotations

from typing import Any

from builder_core.harness import table, text, times
from builder_core.harness.transcripts import Summary, Tokens, Usage, add_usage

_USAGE = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


def _count(fields: dict[str, Any], key: str) -> int:
    value = fields.get(key)
    return value if type(value) is int and 0 <= value < 10**12 else 0


def _counts(usage: dict[str, Any]) -> list[int]:
    return [_count(usage, key) for key in _USAGE]


class Meter:
    """Adds the rows' tokens to a summary. A run is the part of the log up to an exit."""

    def __init__(
        self,
        summary: Summary,
        replies: int = 0,
        has_records: bool = False,
        totals: dict[str, list[int]] | None = None,
    ) -> None:
        self._summary = summary
        #: Of this run.
        self._replies, self._has_records = replies, has_records
        #: For each model at the last exit: its requests, then its tokens.
        self._totals = totals or {}

    @property
    def notes(self) -> dict[str, Any]:
        """The arguments with which a later reading goes on."""
        return {"replies": self._replies, "has_records": self._has_records, "totals": self._totals}

    def read(self, row: dict[str, Any]) -> None:
        kind, data = text(row, "type"), table(row, "data")
        if kind == "assistant.message":
            self._replies += 1
        elif kind == "session.usage_record":
            usage, self._has_records = table(data, "usage"), True
            self._spend(row, text(usage, "model"), _counts(usage))
            if usage.get("interactionType") == "conversation-agent":
                self._summary.context_tokens = sum(_counts(usage)[:2])
                self._summary.context_window = _count(usage, "maxPromptTokens") or None
        elif kind == "session.shutdown":
            self._end_run(row, table(data, "modelMetrics"))

    def _end_run(self, row: dict[str, Any], metrics: dict[str, Any]) -> None:
        totals = {}
        for model in metrics:
            own = table(metrics, model)
            totals[model] = [_count(table(own, "requests"), "count"), *_counts(table(own, "usage"))]
        before = self._totals if self._includes_earlier_runs(totals) else {}
        for model, counts in totals.items():
            new = [now - then for now, then in zip(counts, before.get(model, [0] * len(counts)))]
            if any(new[1:]) and not self._has_records:
                self._spend(row, model, new[1:])
        self._replies, self._has_records, self._totals = 0, False, totals or self._totals

    def _includes_earlier_runs(self, totals: dict[str, list[int]]) -> bool:
        """Some versions count from 0 after a resume. Their requests cover only this run."""
        requests, earlier = (sum(c[0] for c in each.values()) for each in (totals, self._totals))
        return requests >= earlier + self._replies and all(
            model in totals and all(now >= then for now, then in zip(totals[model], counts))
            for model, counts in self._totals.items()
        )

    def _spend(self, row: dict[str, Any], model: str, counts: list[int]) -> None:
        whole, output, read, written = counts  # the input includes the cache
        summary, spent = (
            self._summary,
            Tokens(max(whole - read - written, 0), output, read, written),
        )
        summary.tokens = Tokens(*map(sum, zip(summary.tokens or Tokens(), spent)))
        at = times.from_rfc3339(text(row, "timestamp")) or 0
        summary.usage = add_usage(summary.usage, Usage(model or summary.model or "", at, spent))
