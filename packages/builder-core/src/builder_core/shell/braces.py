"""Brace expansion: a{b,c} and {1..3}."""

from __future__ import annotations

from builder_core.shell.syntax import LITERAL, PARAMETER, Part

_MAX_WORDS = 256
_MAX_TOKENS = 256


class _TooManyError(Exception):
    pass


def expand_braces(word: list[Part]) -> list[list[Part]]:
    """A word that would grow too much stays one word, of unknown value."""
    tokens: list[Part] = []
    for part in word:
        if part.kind != LITERAL or part.quoted:
            tokens.append(part)
            continue
        start = 0
        for place, char in enumerate(part.text):
            if char in "{,}":
                tokens += [Part(LITERAL, part.text[start:place]), Part(LITERAL, char)]
                start = place + 1
        tokens.append(Part(LITERAL, part.text[start:]))
    waiting = [[token for token in tokens if token.text or token.quoted]]
    done: list[list[Part]] = []
    try:
        while waiting:
            if len(waiting[-1]) > _MAX_TOKENS or len(done) + len(waiting) > _MAX_WORDS:
                raise _TooManyError
            current = waiting.pop()
            choices = _expand_one(current)
            waiting += reversed(choices)
            if not choices:
                done.append(current)
    except _TooManyError:
        return [[*word, Part(PARAMETER, "", True)]]
    return done


def _expand_one(tokens: list[Part]) -> list[list[Part]]:
    """The words that the leftmost group gives."""
    opened: list[list[int]] = []
    best: tuple[int, int, list[list[Part]]] | None = None
    for place, token in enumerate(tokens):
        mark = "" if token.quoted else token.text
        if mark == "{":
            opened.append([place])
        elif mark == "," and opened:
            opened[-1].append(place)
        elif mark == "}" and opened:
            marks = [*opened.pop(), place]
            if best and best[0] < marks[0]:
                continue
            items = [tokens[left + 1 : right] for left, right in zip(marks, marks[1:])]
            if len(items) == 1:
                items = _sequence(items[0])
            if items:
                best = (marks[0], place, items)
    return [tokens[: best[0]] + item + tokens[best[1] + 1 :] for item in best[2]] if best else []


def _sequence(inside: list[Part]) -> list[list[Part]]:
    if len(inside) != 1 or inside[0].quoted or len(inside[0].text) > 40:
        return []
    bounds = inside[0].text.split("..")
    if len(bounds) not in (2, 3):
        return []
    letters = all(len(bound) == 1 and bound.isalpha() for bound in bounds[:2])
    try:
        first, last = (ord(bound) if letters else int(bound) for bound in bounds[:2])
        step = abs(int(bounds[2])) or 1 if len(bounds) == 3 else 1
    except ValueError:
        return []
    if abs(last - first) // step > _MAX_WORDS:
        raise _TooManyError
    padded = any(len(bound) > 1 and bound.startswith("0") for bound in bounds[:2])
    width = max(len(bound) for bound in bounds[:2]) if padded else 0
    numbers = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    return [[Part(LITERAL, chr(n) if letters else str(n).zfill(width))] for n in numbers]
