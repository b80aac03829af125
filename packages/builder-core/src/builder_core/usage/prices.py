"""The cost of some usage: by the person's price file, else by the log, else at the list price."""

from __future__ import annotations

from builder_core.errors import BuilderError
from builder_core.harness.transcripts import Usage
from builder_core.system import paths
from builder_core.text import jsonc
from builder_core.usage.library import KINDS, Library

_MOST_DOLLARS = 1_000_000


def file() -> str:
    return paths.home("prices.json")


def name_of(usage: Usage) -> str:
    """A tier has its own prices, so it counts as another model."""
    return usage.model and "-".join(filter(None, (usage.model, usage.tier)))


def _checked(model: str, rates: object) -> dict[str, float]:
    def refusal(fault: str) -> BuilderError:
        fix = 'Give dollars for a million tokens, as in {"MODEL": {"input": 3, "output": 15}}.'
        return BuilderError(f"In {file()}, {model!r} {fault}.", fix)

    if not isinstance(rates, dict):
        raise refusal("holds no object")
    found = {kind.strip().lower(): rate for kind, rate in rates.items()}
    for kind, rate in found.items():
        if kind not in KINDS:
            raise refusal(f"has the key {kind!r}, which is none of {', '.join(KINDS)}")
        if type(rate) not in (int, float) or not 0 <= rate <= _MOST_DOLLARS:
            raise refusal(f"needs a number from 0 to {_MOST_DOLLARS:,} for {kind!r}")
    if not {"input", "output"} <= found.keys():
        raise refusal("needs both 'input' and 'output'")
    return found


def _own() -> dict[str, dict[str, float]]:
    try:
        models = jsonc.read(file())
    except OSError as error:
        cause = f"builder cannot read {file()}: {error.strerror}."
        raise BuilderError(cause, "Make it a file that you can read, or remove it.") from error
    return {model.strip().lower(): _checked(model, rates) for model, rates in models.items()}


def _at_rates(usage: Usage, rates: dict[str, float]) -> float:
    """Cached tokens with no price of their own cost as much as other input."""
    tokens, write = usage.tokens, rates.get("cache_write", rates["input"])
    return (
        tokens.input * rates["input"]
        + tokens.output * rates["output"]
        + tokens.cache_read * rates.get("cache_read", rates["input"])
        + (tokens.cache_write - usage.cache_write_1h) * write
        + usage.cache_write_1h * rates.get("cache_write_1h", write)
    ) / 1e6


class Prices:
    def __init__(self) -> None:
        self._own = _own()
        self.library = Library()

    def cost(self, usage: Usage) -> float | None:
        """In US dollars. None if nothing gives a price."""
        if rates := self._own.get(name_of(usage).lower()):
            return _at_rates(usage, rates)
        if usage.cost:  # a log has 0 for a subscription, and for a model that it cannot price
            return usage.cost
        rates = self.library.rates(usage.model, usage.tier, usage.at) if usage.model else {}
        return _at_rates(usage, rates) if {"input", "output"} <= rates.keys() else None
