"""The command reference, from the real parsers."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from builder_core.commands import routes

PAGE = "docs/reference/commands.md"
_HEAD = """# Commands

<!-- `builder dev generate` writes this page from the parsers. -->

Exit 0 is fine, 1 is "no" or a failed check, and 2 is a wrong call. `--json` prints the result as
JSON. A command marked **package** needs the Python package. Each other one also runs from a plugin
copy, with only `python3`."""


def _value(action: argparse.Action) -> str:
    if isinstance(action.metavar, tuple):
        return " ".join(action.metavar)
    choices = "" if action.option_strings else "|".join(map(str, action.choices or ()))
    word = action.metavar or choices or action.dest.upper()
    return word + "…" if action.nargs in ("*", "+") else word


def _form(action: argparse.Action) -> str:
    value = [] if action.nargs == 0 else [_value(action)]
    return " ".join([*action.option_strings[-1:], *value])


def _meaning(action: argparse.Action) -> str:
    choices = ", ".join(map(str, action.choices or ()))
    said = (action.help or "") % {"default": action.default, "choices": choices}
    is_unsaid = any(str(choice) not in said + _value(action) for choice in action.choices or ())
    return "; ".join(filter(None, [choices if is_unsaid else "", said]))


def _section(name: str, parser: argparse.ArgumentParser) -> Iterator[str]:
    """The usage and the arguments of a parser, then of each of its subcommands."""
    groups = [a for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
    own = [a for a in parser._actions if a not in groups and a.dest != "help"]
    own.sort(key=lambda action: bool(action.option_strings))
    if not any(group.required for group in groups):
        needed = [a for a in own if a.required and a.nargs != "*"]
        words = [_form(a) if a in needed else f"[{_form(a)}]" for a in own]
        yield f"```text\nbuilder {' '.join([name, *words])}\n```"
    rows = [f"- `{_form(a)}`: {_meaning(a)}" for a in own if _meaning(a) and a.dest != "json"]
    if rows:
        yield "\n".join(rows)
    for group in groups:
        for choice in group._choices_actions:
            yield f"`{choice.dest}`: {choice.help}."
            yield from _section(f"{name} {choice.dest}", group.choices[choice.dest])


def text() -> str:
    parts = [_HEAD]
    for job, listed in routes.JOBS.items():
        parts.append(f"## {job}")
        for name, route in listed.items():
            mark = " (**package**)" if route.needs_package else ""
            parts += [f"### {name}", f"{route.summary}{mark}. Example: `builder {route.example}`"]
            parts += _section(name, routes.parser_for(name))
    return "\n\n".join(parts) + "\n"
