"""What the guard knew of builder's own commands. `commands/effects.py` now holds it."""

from __future__ import annotations

from builder_core.commands.effects import PERSONS, OwnCall
from builder_core.guards import reading, widening
from builder_core.guards.classifier.send import Send
from builder_core.guards.concern import Concern
from builder_core.harness.events import Tool
from builder_core.hooks import pre_tool
from builder_core.shell.command import Command


class Caller:
    def __init__(self, cwd: str, session: tuple[str, str] | None) -> None:
        self.cwd, self.session = cwd, session


def concerns(tool: Tool, cwd: str, session: tuple[str, str] | None = None) -> list[Concern]:
    return pre_tool.concerns(reading.Reading(tool, cwd), cwd, session)


def is_builder(command: Command) -> bool:
    return command.program in reading.BUILDER


class Watch(widening.Watch):
    def of(self, command: Command) -> str | None:
        if is_builder(command) and (own := OwnCall(command)).effect == PERSONS:
            return f"`builder {own.name}` is the person's own command"
        return super().of(command)


def _ticket(verb: str, words: list[str], cwd: str) -> OwnCall:
    return OwnCall(Command(["builder", "ticket", verb, *words], cwd=cwd))


def own_sends(command: Command, harness: str) -> list[Send]:
    return OwnCall(command).sends(harness)


def of_handback(words: list[str], cwd: str) -> list[Command]:
    return _ticket("handback", words, cwd).runs()


def sends_of_start(words: list[str], cwd: str) -> list[Send]:
    return _ticket("start", words, cwd).sends("")


def sends_of_clean(words: list[str], cwd: str) -> list[Send]:
    return _ticket("clean", words, cwd).sends("")


def sends_of_review(words: list[str], cwd: str, harness: str) -> list[Send]:
    return _ticket("review", words, cwd).sends(harness)
