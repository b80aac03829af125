"""Each `builder` command in a skill or a doc parses with the real parser. None of them runs."""

from __future__ import annotations

import argparse
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from builder_core.commands import catalog, routes
from builder_core.dev.validate.tree import Finding, Tree
from builder_core.errors import BuilderError
from builder_core.harness import registry

_QUOTED = r""" "(?:\\.|[^"\\])*" | '[^'\n]*' """
_TOKEN = re.compile(
    rf"""\\\n | \#[^\n]* | \d?>>?&?[ ]*[^\s;&|()`]*
    | (?: {_QUOTED} | <\w[\w -]*> | \\[^\n] | [^\s"'`\[\]();&|<>\\] )+
    | \|\| | \n | \S""",
    re.X | re.S,
)
_ENDS = ("\n", ";", "&", "||", "(", ")", "`", "<")
#: What can come before the program's name.
_LEAD = re.compile(r"\$|\w+=.*|env|exec|time|uv|run|--quiet|if|then|else|do|!", re.S)
_PROGRAM = re.compile(r"""["']?(builder|(.*/)?bin/builder)["']?""")
_PROMPT = re.compile(r"^[ \t]*\$ ", re.M)
_PLACEHOLDER = re.compile(r"[A-Z][A-Z0-9_.:/=@-]*|.*(<.+>|\{.+\}|\$|…|\.\.\.).*", re.S)
_HELP = ("-h", "--help")
ELLIPSES = ("…", "...")


class Call(NamedTuple):
    #: The number of lines before it in the text.
    offset: int
    #: The words after the program's name, as written. `[`, `|` and `]` are words of their own.
    words: list[str]


def is_placeholder(word: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(word))


def _commands(text: str) -> Iterator[list[re.Match[str]]]:
    command: list[re.Match[str]] = []
    depth = 0
    for token in _TOKEN.finditer(text):
        word = token[0]
        depth += (word == "[") - (word == "]")
        is_pipe = word == "|" and depth <= 0 and text[token.start() - 1].isspace()
        if word in _ENDS or is_pipe:
            yield command
            command, depth = [], 0
        elif not re.match(r"\\\n|#|\d?>", word):
            command.append(token)
    yield command


def calls(text: str) -> Iterator[Call]:
    """In a text with `$ ` prompts, the other lines are output."""
    has_prompts, typed = bool(_PROMPT.search(text)), False
    for command in filter(None, _commands(text)):
        start = command[0].start()
        if not text[text.rfind("\n", 0, start) + 1 : start].strip():
            typed = not has_prompts or command[0][0] == "$"
        words = [token[0] for token in command]
        while words and _LEAD.fullmatch(words[0]):
            del words[0]
        if (typed or not has_prompts) and words and _PROGRAM.fullmatch(words[0]):
            yield Call(text.count("\n", 0, start), words[1:])


def _sequence(words: list[str], in_brackets: bool) -> list[list[str]]:
    """Consume words. The first form is the shortest, and each other differs in one place."""
    parts: list[list[list[str]]] = []
    while words and not (in_brackets and words[0] in ("|", "]")):
        word = words.pop(0)
        if word == "[":
            forms = [[], *_sequence(words, True)]
            while words and words.pop(0) == "|":
                forms += _sequence(words, True)
            parts.append(forms)
        elif word == "|" and parts and words:
            parts[-1].append(shlex.split(words.pop(0))[:1])
        else:
            parts.append([[" ".join(shlex.split(word))]])
    first = [forms[0] for forms in parts]
    varied = ([*first[:i], form, *first[i + 1 :]] for i, p in enumerate(parts) for form in p[1:])
    return [[word for form in chosen for word in form] for chosen in (first, *varied)]


def forms(words: list[str]) -> list[list[str]]:
    """Argument lists that cover each `[optional]` part and `a|b`. A lone quote is a ValueError."""
    return _sequence(list(words), False)


def _accept_placeholders(action: argparse.Action, words: list[str]) -> None:
    convert = action.type if callable(action.type) else str

    def value(word: str) -> Any:
        return word if is_placeholder(word) else convert(word)

    value.__name__ = getattr(convert, "__name__", "")  # argparse names the type in its error
    action.type = value
    if action.choices is not None:
        values = (word.rpartition("=")[2] for word in words)
        action.choices = [*action.choices, *filter(is_placeholder, values)]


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
    if routes.subcommands(inner) and words[depth:] and is_placeholder(words[depth]):
        return
    end = words.index("--") if "--" in words else len(words)
    kept = [word for word in words[:end] if word not in (*_HELP, *ELLIPSES)] + words[end:]
    is_bare = in_prose and all(word.startswith("-") for word in words[depth:])
    _loosen(parser, kept, partial=is_bare or kept != words)
    options = parser.parse_args(kept)
    registry.select([h for h in getattr(options, "harnesses", []) if not is_placeholder(h)])


def _parse(words: list[str], in_prose: bool) -> None:
    if found := routes.name_in(words):
        return _parse_arguments(found, words[len(found.split()) :], in_prose)
    in_group = bool(words) and any(name.startswith(words[0] + " ") for name in catalog.ROUTES)
    rest = words[in_group:]
    if not rest or rest[0] in _HELP or is_placeholder(rest[0]):
        return None
    if words[0] == "help" or words == ["--version"]:
        return None
    raise routes.unknown(words)


def problems(text: str, *, in_prose: bool = False) -> Iterator[tuple[int, str, str]]:
    """The line offset, cause and fix of each call in shell text that does not parse."""
    for call in calls(text):
        try:
            spelt = forms(call.words)
        except (ValueError, RecursionError):
            yield call.offset, "A `builder` command has an open quote or bracket.", "Close it."
            continue
        for words in spelt:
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
