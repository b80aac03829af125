"""The table of commands, and the parser for one call.

A command's module has `configure(parser)` and `run(options)`. In a module with several
commands, the route is `MODULE:VERB` and those names end in `_VERB`.
Only the called one is imported.
"""

from __future__ import annotations

import argparse
import importlib
import io
import os
import re
import sys
from functools import partial
from typing import Any, NamedTuple, NoReturn

from builder_core import __version__
from builder_core.errors import BuilderError


class Route(NamedTuple):
    module: str
    summary: str
    example: str

    @property
    def needs_package(self) -> bool:
        """A plugin copy has only the standard library, and no `builder dev`."""
        return self.example.split(" ")[0] in ("install", "verify", "init", "sync", "team", "dev")


JOBS = {
    "Set up": {
        "install": Route("plugin.install", "Install or upgrade the plugin", "install"),
        "uninstall": Route("plugin.uninstall", "Remove the plugin; keep its state", "uninstall"),
        "doctor": Route("plugin.doctor", "Check the install on each harness (agent CLI)", "doctor"),
        "verify": Route("plugin.verify.command", "Test builder on a real harness", "verify"),
        "next": Route("setup.commands:next", "Show the setup step that is due", "next --json"),
        "answer": Route("setup.commands:answer", "Answer a setup step", "answer gstack later"),
        "signals": Route(
            "setup.commands:signals", "Show the facts behind the setup steps", "signals"
        ),
        "off": Route("switch.commands:off", "Turn builder off, or one part of it", "off stop-gate"),
        "on": Route("switch.commands:on", "Turn builder on again", "on"),
        "completion": Route(
            "commands.completion", "Print a shell's completion script", "completion bash"
        ),
    },
    "Outside": {
        "explain": Route(
            "hooks.explain",
            "Show what builder would do about a shell command",
            "explain 'git push'",
        ),
        "rules": Route(
            "guards.rules_command",
            "List or change what an agent may send off this machine",
            "rules preset everyday",
        ),
        "approve": Route(
            "guards.approve_command", "Answer the tool calls that wait for your yes", "approve k482"
        ),
        "sends": Route(
            "guards.commands:sends", "Show the sends that were held, allowed and run", "sends --all"
        ),
        "reach": Route("reach.command", "Notify the person, or check a message", "reach channel"),
    },
    "Record": {
        "goal": Route(
            "record.commands:goal", "Record who the work is for", "goal --for WHO --outcome TEXT"
        ),
        "decide": Route("why.decide", "Record a decision and its reason", "decide TEXT --why TEXT"),
        "decisions": Route(
            "why.listing", "List, search or export decisions", "decisions --markdown"
        ),
        "why": Route("why.command", "Show the reasons behind a file or a line", "why price.py:12"),
        "prove": Route(
            "record.prove", "Run a check and keep the result as proof", "prove -- make test"
        ),
        "report": Route(
            "usage.work:report",
            "Show this work's goal, decisions, proof and sends",
            "report --markdown",
        ),
        "undo": Route(
            "undo.command", "Bring back uncommitted work that an agent destroyed", "undo --list"
        ),
        "ledger backup": Route(
            "commands.ledger:backup", "Copy the ledger to a new file", "ledger backup FILE"
        ),
        "ledger restore": Route(
            "commands.ledger:restore", "Put a backup in the ledger's place", "ledger restore FILE"
        ),
        "ledger prune": Route(
            "commands.ledger:prune", "Drop old holds and output; shrink the file", "ledger prune"
        ),
    },
    "Sessions": {
        "status": Route(
            "status.command", "Show what waits for you, this work and the live sessions", "status"
        ),
        "sessions": Route(
            "sessions.command", "List, show or search agent sessions", "sessions search refund"
        ),
        "usage": Route("usage.command", "Show tokens and their cost", "usage --by model"),
        "replay": Route(
            "replay.command",
            "Show what builder would have done in past sessions",
            "replay --since 7d",
        ),
        "handoff": Route(
            "sessions.handoff.command", "Brief the next agent on a session", "handoff"
        ),
        "fleet": Route("sessions.fleet.command", "Show the live agent sessions", "fleet --json"),
        "budget": Route("budget.command", "Say whether your usage limits will last", "budget"),
        "statusline": Route(
            "budget.status_line_command", "Note the limits from a status line", "statusline"
        ),
        "intake": Route(
            "intake.command", "Sort tasks: seen, in motion or raw", "intake tasks.json"
        ),
        "graph": Route("graph.command", "Show which code graphs are stale", "graph"),
    },
    "Tickets": {
        "ticket start": Route(
            "tickets.start",
            "Claim a ticket and make its worktree",
            "ticket start 42 --base main",
        ),
        "ticket setup": Route(
            "tickets.preparing", "Approve and run a worktree's setup", "ticket setup 42"
        ),
        "ticket show": Route("tickets.show", "Print a ticket's text", "ticket show 42"),
        "ticket list": Route(
            "tickets.listing", "Show each ticket's owner and state", "ticket list --watch"
        ),
        "ticket mark": Route(
            "tickets.markers.mark", "Write a marker commit", "ticket mark simplify --pass simplify"
        ),
        "ticket review": Route(
            "tickets.review.command", "Have another vendor review the work", "ticket review"
        ),
        "ticket overrule": Route(
            "tickets.review.overrule",
            "Accept work that a review blocks",
            'ticket overrule "The limit is intended"',
        ),
        "ticket check": Route(
            "tickets.markers.check",
            "Check the markers in a range",
            "ticket check main HEAD --marker review",
        ),
        "ticket handback": Route(
            "tickets.handback",
            "Check the work, push it and report",
            "ticket handback --check",
        ),
        "ticket clean": Route(
            "tickets.clean.command", "Remove a worktree if nothing is lost", "ticket clean 42"
        ),
    },
    "Repository": {
        "init": Route("sync.init", "Write builder.json from what is here", "init --yes"),
        "sync": Route("sync.command", "Write each harness's project files", "sync --diff"),
        "team install": Route(
            "team.install:install", "Adopt the pack; set up the git gates", "team install"
        ),
        "team status": Route("team.status", "Show the pack's lag and log", "team status"),
        "team check": Route("team.check", "Check a pack, in its own repository", "team check"),
        "team hold": Route("team.pinning:hold", "Pin the pack to one commit", "team hold"),
        "team release": Route("team.pinning:release", "Unpin the pack", "team release"),
        "team refresh": Route(
            "team.refresh", "Adopt the tip; change only ignored files", "team refresh"
        ),
        "team remove": Route("team.install:remove", "Remove the git gates", "team remove"),
        "run-hook": Route(
            "sync.run_hook",
            "Run a team's hook for a harness",
            "run-hook NAME stop lint --run ./lint.sh",
        ),
    },
    "Maintainers": {
        "dev demo": Route("dev.demo", "Show one piece of work on a real harness", "dev demo"),
        "dev generate": Route("dev.generate", "Write the generated files", "dev generate --check"),
        "dev validate": Route(
            "dev.validate.command", "Check skills, docs, manifests and commits", "dev validate"
        ),
        "dev eval": Route(
            "dev.evals.command", "Grade an agent's behaviour", "dev eval --harness NAME"
        ),
        "dev bench": Route("dev.bench.command", "Measure speed and memory", "dev bench"),
        "hook": Route("commands.hook", "Answer a harness's event", "hook stop --harness NAME"),
        "gate": Route("gates.command", "Run a git gate, in a hook or in CI", "gate pre-commit"),
    },
}
ROUTES = {name: route for routes in JOBS.values() for name, route in routes.items()}
#: What a person types on most days. The first screen of help describes only these.
_DAILY = "status approve undo rules explain why report sessions handoff usage doctor off on"
_HELP = ("-h", "--help")
_HELP_WIDTH = 78
_PACKAGE_NEEDS = ("markdown_it", "pydantic", "tomli", "tomli_w", "yaml")


class Parser(argparse.ArgumentParser):
    def __init__(self, *args: Any, **options: Any) -> None:
        # With no width, each `add_argument` asks shutil for one, and shutil is slow to import.
        options.setdefault("formatter_class", partial(argparse.HelpFormatter, width=_HELP_WIDTH))
        super().__init__(*args, **options)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """A command with the default `after_dashes` gets the words after `--` as they are.

        One with the default `usual_verb` takes that verb when the words start with none.
        """
        verb = self.get_default("usual_verb")
        if verb and (not args or (args[0].startswith("-") and args[0] not in _HELP)):
            args = [verb, *args]
        if self.get_default("after_dashes") is not None and "--" in args:
            place = args.index("--")
            args, namespace = args[:place], argparse.Namespace(after_dashes=args[place + 1 :])
        return super().parse_known_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        cause = message[0].upper() + message[1:].rstrip(".") + "."
        raise BuilderError(cause, f"See `{self.prog} --help`.", wrong_call=True)


def _row(name: str, text: str) -> str:
    return f"  {name:<16}{text}"


def overview(group: str = "") -> str:
    """Each command whose name starts with `group`."""
    lines = [f"usage: builder {group}COMMAND [--help]"]
    for job, routes in JOBS.items():
        rows = [_row(name, each.summary) for name, each in routes.items() if name.startswith(group)]
        lines += ["", job, *rows] if rows else []
    return "\n".join(lines)


def _first_screen() -> str:
    daily = _DAILY.split()
    lines = ["usage: builder COMMAND [--help]", "", "Every day"]
    lines += [_row(name, ROUTES[name].summary) for name in daily]
    lines += ["", "More"]
    for job, routes in JOBS.items():
        others = (re.sub(" .*", " ...", name) for name in routes if name not in daily)
        lines.append(_row(job, ", ".join(dict.fromkeys(others))))
    lines += ["", "Start with `builder install`. `builder --help --all` describes each command."]
    return "\n".join(lines)


def _help(topic: list[str]) -> str:
    if name := name_in(topic):
        return parser_for(name).format_help().rstrip()
    if topic and any(name.startswith(topic[0] + " ") for name in ROUTES):
        return overview(topic[0] + " ")
    return overview() if "--all" in topic else _first_screen()


def _no_package(name: str, missing: str) -> BuilderError:
    if name.startswith("dev "):
        return BuilderError(
            f"`builder {name}` needs the Python package with its extra `dev`, and this copy has "
            f"no {missing}.",
            "In a clone of builder's repository, run `uv sync`. "
            f"Then run `uv run builder {name}` there.",
        )
    return BuilderError(
        f"`builder {name}` needs the Python package, and this plugin copy has no {missing}.",
        "In a clone of builder's repository, run `uv tool install .`. Then use the `builder` "
        "command that it puts on PATH.",
    )


def parser_for(name: str) -> Parser:
    route = ROUTES[name]
    path, _, verb = route.module.partition(":")
    ending = verb and f"_{verb}"
    if route.needs_package:  # builder uses no such plugin, and the search for them is slow
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    try:
        module = importlib.import_module(f"builder_core.{path}")
    except ModuleNotFoundError as error:
        missing = error.name or ""
        if missing != "builder_core.dev" and missing.partition(".")[0] not in _PACKAGE_NEEDS:
            raise
        raise _no_package(name, missing) from error
    parser = Parser(
        f"builder {name}",
        description=route.summary + ".",
        epilog=f"example: builder {route.example}",
        allow_abbrev=False,
    )
    parser.set_defaults(command=name, run=getattr(module, "run" + ending, None))
    getattr(module, "configure" + ending)(parser)
    return parser


def subcommands(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    groups = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    return {name: child for group in groups for name, child in group.choices.items()}


def name_in(words: list[str]) -> str | None:
    """The command that these words start with."""
    return next((name for name in ROUTES if name.split() == words[: len(name.split())]), None)


def unknown(words: list[str]) -> BuilderError:
    import difflib

    group = [name for name in ROUTES if name.startswith(words[0] + " ")]
    typed = " ".join(words[: 2 if group else 1])
    close = difflib.get_close_matches(typed, group or list(ROUTES), 1)
    if group and (len(words) == 1 or not close):
        fix = overview(words[0] + " ")
    else:
        fix = "".join(f"Try `builder {name}`. " for name in close)
        fix += "`builder --help --all` lists the commands."
    cause = f"{typed!r} {'needs a second word' if group and not words[1:] else 'is not a command'}."
    return BuilderError(cause, fix, wrong_call=True)


def parse(words: list[str]) -> argparse.Namespace:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file name can hold bytes that are not text
        sys.stdout.reconfigure(errors="backslashreplace")
    if name := name_in(words):
        return parser_for(name).parse_args(words[len(name.split()) :])
    if words == ["--version"]:
        print(f"builder {__version__}")
    elif not words or words[0] in (*_HELP, "help"):
        print(_help(words[1:]))
    elif words[-1] in _HELP and any(n.startswith(words[0] + " ") for n in ROUTES):
        print(_help(words[:1]))
    else:
        raise unknown(words)
    raise SystemExit(0)
