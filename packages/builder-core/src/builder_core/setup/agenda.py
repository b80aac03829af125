"""Which setup step is due, and the limits that keep builder from nagging."""

from __future__ import annotations

import time

from builder_core.ledger import older, records
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader
from builder_core.setup import signals
from builder_core.setup.signal import UNKNOWN
from builder_core.setup.signals import Place
from builder_core.setup.steps import BY_ID, ONBOARDING, STEPS, Step

_HOUR = 3600
_DAY = 24 * _HOUR
_QUIET_SECONDS = 7 * _DAY
#: This many offers with no answer end a day's offers. They also make a step lapse, unless they
#: came within an hour: a person can open three terminals and read none of them.
_MAX_UNANSWERED = 3


def _offer_times(reader: Reader, topic: str | None, since: float) -> list[float]:
    offers = reader.find("offer", topic, limit=_MAX_UNANSWERED)
    return [offer.at for offer in offers if offer.at > since]


class Agenda:
    def __init__(self, place: Place) -> None:
        self.place = place
        self.older = older.JsonLedger()

    def _repository(self, step: Step) -> str:
        return self.place.repository.id if step.per_repository and self.place.repository else ""

    def _answer(self, reader: Reader, step: Step) -> Record | None:
        given = (reader.latest("answer", step.id, r) for r in {"", self._repository(step)})
        newest = max(filter(None, given), key=lambda record: record.at, default=None)
        return newest or self.older.answers.get(step.id)

    def _offer_topic(self, step: Step) -> str:
        return f"{step.id} {self._repository(step)}".strip()

    def _open_steps(self, reader: Reader, *, with_lapsed: bool) -> dict[Step, bool]:
        """The steps that the answers allow, and whether each is new to the person."""
        onboarded = self.older.onboarded or reader.latest("onboarded")
        found = {}
        for step in STEPS:
            answer = self._answer(reader, step)
            if answer:
                is_quiet = time.time() < answer.at + _QUIET_SECONDS
                is_open = answer.data["verdict"] == "later" and not is_quiet
            else:
                is_open = not (onboarded and step.when == ONBOARDING)
            if is_open and (step.command or step.id in self.place.companions):
                offers = _offer_times(reader, self._offer_topic(step), answer.at if answer else 0)
                has_lapsed = len(offers) == _MAX_UNANSWERED and offers[0] - offers[-1] > _HOUR
                if with_lapsed or not has_lapsed:
                    found[step] = not answer and not offers
        return found

    def due(self, *, is_asked: bool) -> dict[str, str] | None:
        """A person who asks gets fresh signals, and also the steps that have lapsed."""
        with self.place.records as reader:
            steps = self._open_steps(reader, with_lapsed=is_asked)
        needed = dict.fromkeys(name for step in steps for name in step.offered_if)
        known = signals.read(self.place, needed, use_cache=not is_asked)
        for step, is_new in steps.items():
            also = UNKNOWN if is_new and step.when == ONBOARDING else None
            if all(known[name].state in (state, also) for name, state in step.offered_if.items()):
                given = self.place.companions.get(step.id) or step
                return {
                    "id": step.id,
                    "when": step.when,
                    "what": step.what,
                    "why": step.why,
                    "command": given.command or "",
                    "source": given.source or "",
                    "cause": "; ".join(f"{n}: {known[n].cause}" for n in step.offered_if),
                }
        return None

    def offer(self) -> dict[str, str] | None:
        """The step for a session's start text. The offer counts against the limits."""
        with self.place.records as reader:
            answer, onboarded = reader.latest("answer"), reader.latest("onboarded")
            since = max(time.time() - _DAY, answer.at if answer else 0)
            if len(_offer_times(reader, None, since)) == _MAX_UNANSWERED:
                return None
        step = self.due(is_asked=False)
        news = [Record("offer", self._offer_topic(BY_ID[step["id"]]), {})] if step else []
        last = max(index for index, each in enumerate(STEPS) if each.when == ONBOARDING)
        if not onboarded and (not step or STEPS.index(BY_ID[step["id"]]) > last):
            news.append(Record("onboarded", "", {}))
        if news:
            records.insert(*news)
        return step

    def record_for(self, step: Step, verdict: str) -> Record:
        repository = self._repository(step) if verdict == "yes" else ""
        return Record("answer", step.id, {"verdict": verdict}, repository)


def describe(step: dict[str, str]) -> str:
    return (
        f"Setup step {step['id']}: {step['what']}\n"
        f"Why: {step['why']}\n"
        f"Command: {step['command']}\n"
        f"Source: {step['source']}\n"
        f"Record the answer: `builder answer {step['id']} yes|later|never`"
    )


def for_start_text(step: dict[str, str]) -> str:
    return (
        "First do what the person asks. After that, offer this step once, in two or three "
        "sentences. They answer yes, not now or never. Run its command only after a yes.\n"
        + describe(step)
    )
