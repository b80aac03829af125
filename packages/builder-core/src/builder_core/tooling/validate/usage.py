"""Find the `builder` calls in shell text, and spell out the notation of a usage line."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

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
