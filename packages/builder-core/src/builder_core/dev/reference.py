"""The command reference, from the real parsers."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from builder_core.commands import catalog, routes

PAGE = "docs/reference/commands.md"
_HEAD = """# Commands

<!-- `builder dev generate` writes this page from the parsers. -->

Put `builder` before each command. Its `--help` gives an example. Exit 0 is fine, 1 is "no" or a
failed check, and 2 is wrong usage. A command marked † needs the Python package. The others also run
from a plugin copy.

One marked ‡ has no `--json`. These mean the same wherever a command does not explain them:"""
#: An option that this many commands explain in the same words is explained once.
_SHARED_FROM = 3


class _Entry(NamedTuple):
    name: str
    summary: str
    arguments: list[argparse.Action]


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


def _entries(name: str, summary: str, parser: argparse.ArgumentParser) -> Iterator[_Entry]:
    """A parser, if it runs with no subcommand, and then each of its subcommands."""
    groups = [a for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
    own = [a for a in parser._actions if a not in groups and a.dest != "help"]
    if not any(group.required for group in groups):
        yield _Entry(name, summary, sorted(own, key=lambda action: bool(action.option_strings)))
    for group in groups:
        for choice in group._choices_actions:
            said = choice.help or ""
            child = group.choices[choice.dest]
            yield from _entries(f"{name} {choice.dest}", said[:1].upper() + said[1:], child)


def _shared(entries: Iterable[_Entry]) -> dict[str, str]:
    uses = Counter((_form(a), _meaning(a)) for each in entries for a in each.arguments)
    found: dict[str, str] = {}
    for (form, meaning), count in uses.most_common():
        if count >= _SHARED_FROM and meaning and form.startswith("-"):
            found.setdefault(form, meaning)
    return dict(sorted(found.items()))


def _paragraph(entry: _Entry, shared: dict[str, str]) -> str:
    """An option that is optional and has its own note is left out of the usage."""
    usage, notes = [entry.name], []
    for action in entry.arguments:
        form, meaning = _form(action), _meaning(action)
        has_note = meaning not in ("", shared.get(form))
        if form == "--json" and not has_note:
            continue
        if has_note:
            notes.append(f"`{form}`: {meaning}")
        if action.required and action.nargs != "*":
            usage.append(form)
        elif not (has_note and action.option_strings):
            usage.append(f"[{form}]")
    mark = "" if any(action.dest == "json" for action in entry.arguments) else "‡"
    return "<br>\n".join([f"**`{' '.join(usage)}`** {entry.summary}{mark}", *notes])


def text() -> str:
    jobs: dict[str, list[_Entry]] = {job: [] for job in catalog.JOBS}
    for job, listed in catalog.JOBS.items():
        for name, route in listed.items():
            mark = "†" if route.needs_package else ""
            jobs[job] += _entries(name, route.summary + mark, routes.parser_for(name))
    shared = _shared(entry for entries in jobs.values() for entry in entries)
    parts = [_HEAD, "\n".join(f"- `{form}`: {meaning}" for form, meaning in shared.items())]
    for job, entries in jobs.items():
        parts += [f"## {job}", *(_paragraph(each, shared) for each in entries)]
    return "\n\n".join(parts) + "\n"
