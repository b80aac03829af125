"""The words of a yes, such as `yes k482`."""

from __future__ import annotations

VERBS = ("yes", "always")
_AROUND = " \t\r\n\"'`.!\u2018\u2019\u201c\u201d\u00ab\u00bb\u00a0\u3002\ufeff"


def is_code(word: str) -> bool:
    return len(word) == 4 and word.isascii() and word[0].isalpha() and word[1:].isdecimal()


def parse(message: str) -> tuple[str, str] | None:
    """The verb and the code, if the whole message is a yes."""
    if len(message) > 200:
        return None
    squeezed = "".join(c for c in message.lower().strip(_AROUND) if c == "." or c not in _AROUND)
    verb, code = squeezed[:-4].removesuffix(","), squeezed[-4:]
    return (verb, code) if verb in VERBS and is_code(code) else None


def codes_in(text: str) -> set[str]:
    """Each code that follows a verb anywhere in the text."""
    text, found = text.lower(), set()
    for verb in VERBS:
        for after in text.split(verb)[1:]:
            code = "".join(c for c in after[:40] if c not in _AROUND and c not in ",\\")[:4]
            if is_code(code):
                found.add(code)
    return found
