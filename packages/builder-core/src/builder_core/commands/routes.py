"""From the words of one call to its parser, or to help. Only the called command is imported."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import re
import sys
from functools import partial
from typing import Any, NoReturn

from builder_core import __version__
from builder_core.commands.catalog import JOBS, ROUTES
from builder_core.commands.catalog import Route as Route  # a released name of this module
from builder_core.errors import BuilderError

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
