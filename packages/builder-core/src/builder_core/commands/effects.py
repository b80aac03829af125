"""What each of builder's own commands runs or sends. The guard knows them only from here."""

from __future__ import annotations

import argparse
import contextlib
import importlib
import io
import os
import shlex
from typing import Any, NamedTuple

from builder_core.commands import routes
from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.shell import reader
from builder_core.shell.command import Command, Word


class Effect(NamedTuple):
    kind: str
    #: `MODULE:FUNCTION`, which takes the options and the command, and gives the commands it runs.
    runs: str = ""
    #: `MODULE:FUNCTION`, which takes the options, the folder and the harness, and gives its sends.
    sends: str = ""


#: It only reads, or writes a note in builder's own state. The harness asks no permission for it.
NOTE = Effect("note")
#: It can change files, fetch or start programs, and it sends nothing.
WORK = Effect("work")
#: It shows a text to the person on this machine.
NOTICE = Effect("notice")
#: It widens what the agent may do, so it is the person's own.
PERSONS = Effect("person's")

#: Each route has an entry. One for a route and its verb or option comes before that of the route.
EFFECTS = {
    **dict.fromkeys(("next", "answer", "signals", "completion", "explain", "rules", "sends"), NOTE),
    **dict.fromkeys(("reach", "goal", "decide", "decisions", "why", "report", "status"), NOTE),
    **dict.fromkeys(("fleet", "budget", "graph", "ticket check"), NOTE),
    # These read the logs of other projects, which the harness would ask about.
    **dict.fromkeys(("sessions", "handoff", "replay", "usage"), WORK),
    **dict.fromkeys(("install", "doctor", "verify", "on", "intake", "init", "sync", "gate"), WORK),
    **dict.fromkeys(("ticket list", "ticket mark", "team install", "team status"), WORK),
    **dict.fromkeys(("team hold", "team release", "team refresh", "team check"), WORK),
    **dict.fromkeys(("dev demo", "dev generate", "dev validate", "dev eval", "dev bench"), WORK),
    **dict.fromkeys(("approve", "off", "uninstall", "hook", "team remove"), PERSONS),
    **dict.fromkeys(("rules add", "rules preset", "rules remove"), PERSONS),
    "ticket show": NOTE,
    "ticket setup": PERSONS,
    "fleet brief": WORK,
    "undo": WORK,
    **dict.fromkeys(("ledger backup", "ledger prune"), WORK),
    "ledger restore": PERSONS,
    "ticket overrule": PERSONS,
    "undo --forget": PERSONS,
    "reach person": NOTICE,
    "prove": Effect("runs", runs="commands.effects:_proved"),
    "statusline": Effect("runs", runs="commands.effects:_status_line"),
    "run-hook": Effect("runs", runs="commands.effects:_team_hook"),
    "ticket handback": Effect("runs", runs="tickets.own_sends:of_handback"),
    "ticket start": Effect("sends", sends="tickets.own_sends:of_start"),
    "ticket clean": Effect("sends", sends="tickets.own_sends:of_clean"),
    "ticket review": Effect("sends", sends="tickets.own_sends:of_review"),
}


def is_note(words: list[str]) -> bool:
    """Whether builder, with these arguments, surely does no more than a NOTE does."""
    if words in (["--help"], ["--help", "--all"], ["--version"]):
        return True
    if words in (["prove", "--check"], ["prove", "--check", "--json"]):
        return True
    route = routes.name_in(words)
    if not route or "--" in words:
        return False
    # An option can stand before a verb, so each word counts as one.
    names = (route, *(f"{route} {word}" for word in words))
    return all(EFFECTS.get(name, NOTE) == NOTE for name in names)


def _hides_a_verb(words: list[str]) -> bool:
    """Whether a word that is not known can make this one of the person's commands."""
    hidden = next((n for n, word in enumerate(words[:2]) if isinstance(word, Word)), None)
    persons = (name.split() for name, effect in EFFECTS.items() if effect == PERSONS)
    return hidden is not None and any(name[:hidden] == words[:hidden] for name in persons)


class OwnCall:
    """A command whose program is builder."""

    def __init__(self, command: Command) -> None:
        self.command, words = command, command.words[1:]
        options = (f"{words[0]} {word}" for word in words[1:] if word.startswith("--"))
        names = (*options, " ".join(words[:2]), *words[:1])
        self.name = next((name for name in names if name in EFFECTS), "")
        typed = words[: words.index("--")] if "--" in words else words
        # With help or a wrong name, builder only prints.
        self.effect = EFFECTS[self.name] if self.name and not {"-h", "--help"} & {*typed} else NOTE
        if self.effect != PERSONS and _hides_a_verb(typed):
            raise reader.UnreadableError("A command of builder is in a variable.", "Write it out.")
        self._options = None
        if self.effect.runs or self.effect.sends:
            self._options = self._parse([*_apart(typed), *words[len(typed) :]])

    def _parse(self, words: list[str]) -> argparse.Namespace | None:
        """None if builder would refuse the words."""
        route = routes.name_in(words) or self.name
        parser = routes.parser_for(route)
        for action in parser._actions:  # a value can be a variable, which no check would accept
            action.type = action.choices = None
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                options: argparse.Namespace = parser.parse_known_args(words[len(route.split()) :])[
                    0
                ]
            return options
        except (BuilderError, SystemExit):
            if any(isinstance(word, Word) for word in words):
                raise reader.UnreadableError(
                    f"The arguments of `builder {route}` are in a variable.", "Write them out."
                ) from None
            return None

    def _ask(self, target: str, *facts: object) -> list[Any]:
        if not target or self._options is None:
            return []
        module, _, name = target.partition(":")
        function = getattr(importlib.import_module(f"builder_core.{module}"), name)
        return list(function(self._options, *facts))

    def runs(self) -> list[Command]:
        return self._ask(self.effect.runs, self.command)

    def sends(self, harness: str) -> list[Any]:
        return self._ask(self.effect.sends, self.command.cwd or "/", harness)


def _apart(words: list[str]) -> list[str]:
    """argparse would cut `--remote=$NAME` itself, and lose that the value is not known."""
    found: list[str] = []
    for word in words:
        name, equals, value = word.partition("=")
        is_joined = isinstance(word, Word) and equals and name.startswith("--")
        found += [name, Word(value)] if is_joined else [word]
    return found


def _given(words: list[str], outer: Command) -> list[Command]:
    """One word is shell text. Several are a program and its arguments."""
    quoted = (f'"{word}"' if isinstance(word, Word) else shlex.quote(word) for word in words)
    return _script(words[0] if len(words) == 1 else " ".join(quoted), outer.cwd, outer)


def _script(text: str, cwd: str | None, outer: Command) -> list[Command]:
    found = reader.read(text, cwd, {"HOME": os.path.expanduser("~"), **outer.env})
    for command in found:
        command.env = {**outer.env, **command.env}
    return found


def _proved(options: argparse.Namespace, command: Command) -> list[Command]:
    if options.after_dashes or options.check or command.cwd is None:
        return _given(options.after_dashes, command)
    try:
        project = Project(command.cwd)
        checks = project.checks()
    except BuilderError:  # `builder prove` reports it, and runs nothing
        return []
    is_any = options.name is None or isinstance(options.name, Word)
    texts = (text for name, text in checks.items() if is_any or name == options.name)
    return [each for text in texts for each in _script(text, project.root, command)]


def _status_line(options: argparse.Namespace, command: Command) -> list[Command]:
    return _given(options.words + options.after_dashes, command)


def _team_hook(options: argparse.Namespace, command: Command) -> list[Command]:
    is_known = not isinstance(options.root, Word) and (command.cwd or os.path.isabs(options.root))
    root = os.path.normpath(os.path.join(command.cwd or "/", options.root)) if is_known else None
    return _script(options.script, root, command)
