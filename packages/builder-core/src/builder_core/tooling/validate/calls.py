"""Each `builder` command in a skill or a doc parses with the real parser. None of them runs."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import Any

from builder_core.basics import registry
from builder_core.basics.errors import BuilderError
from builder_core.commands import routes
from builder_core.tooling.validate import usage
from builder_core.tooling.validate.finding import Finding
from builder_core.tooling.validate.tree import Tree

_HELP = ("-h", "--help")


def _accept_placeholders(action: argparse.Action, words: list[str]) -> None:
    convert = action.type if callable(action.type) else str

    def value(word: str) -> Any:
        return word if usage.is_placeholder(word) else convert(word)

    value.__name__ = getattr(convert, "__name__", "")  # argparse names the type in its error
    action.type = value
    if action.choices is not None:
        values = (word.rpartition("=")[2] for word in words)
        action.choices = [*action.choices, *filter(usage.is_placeholder, values)]


def _loosen(parser: argparse.ArgumentParser, words: list[str], partial: bool) -> None:
    for action in parser._actions:
        if not isinstance(action, argparse._SubParsersAction):
            _accept_placeholders(action, words)
        if partial:
            action.required = False
            if action.option_strings and action.nargs is None:
                action.nargs = "?"
    for group in parser._mutually_exclusive_groups:
        group.required = group.required and not partial
    for child in routes.subcommands(parser).values():
        _loosen(child, words, partial)


def _parse_arguments(name: str, words: list[str], in_prose: bool) -> None:
    try:
        parser = routes.parser_for(name)
    except ImportError as error:
        raise BuilderError(
            f"{error}.", "Add the command's module, or correct its route."
        ) from error
    inner: argparse.ArgumentParser = parser
    depth = 0
    while words[depth:] and words[depth] in routes.subcommands(inner):
        inner, depth = routes.subcommands(inner)[words[depth]], depth + 1
    if routes.subcommands(inner) and words[depth:] and usage.is_placeholder(words[depth]):
        return
    end = words.index("--") if "--" in words else len(words)
    kept = [word for word in words[:end] if word not in (*_HELP, *usage.ELLIPSES)] + words[end:]
    is_bare = in_prose and all(word.startswith("-") for word in words[depth:])
    _loosen(parser, kept, partial=is_bare or kept != words)
    options = parser.parse_args(kept)
    registry.select([h for h in getattr(options, "harnesses", []) if not usage.is_placeholder(h)])


def _parse(words: list[str], in_prose: bool) -> None:
    if found := routes.name_in(words):
        return _parse_arguments(found, words[len(found.split()) :], in_prose)
    in_group = bool(words) and any(name.startswith(words[0] + " ") for name in routes.ROUTES)
    rest = words[in_group:]
    if not rest or rest[0] in _HELP or usage.is_placeholder(rest[0]):
        return None
    if words in (["help"], ["--version"]):
        return None
    raise routes.unknown(words)


def problems(text: str, *, in_prose: bool = False) -> Iterator[tuple[int, str, str]]:
    """The line offset, cause and fix of each call in shell text that does not parse."""
    for call in usage.calls(text):
        try:
            forms = usage.forms(call.words)
        except (ValueError, RecursionError):
            yield call.offset, "A `builder` command has an open quote or bracket.", "Close it."
            continue
        for words in forms:
            try:
                _parse(words, in_prose)
            except BuilderError as error:
                yield call.offset, f"`builder {' '.join(words)}`: {error.cause}", error.fix


def check(tree: Tree) -> Iterator[Finding]:
    for name in tree.prose():
        page = tree.page(name)
        for piece in sorted(page.spans + page.blocks):
            for offset, cause, fix in problems(piece.text, in_prose=piece in page.spans):
                yield Finding(f"{name}:{piece.line + offset}", cause, fix)
