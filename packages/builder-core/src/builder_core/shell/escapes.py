"""Backslash escapes, as $'...', `echo -e` and printf read them."""

from __future__ import annotations

from builder_core.shell.limits import Budget

_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"))
_HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}


def unescape(text: str) -> str:
    pieces, place = [], 0
    while (found := text.find("\\", place)) >= 0:
        pieces.append(text[place:found])
        letter = text[found + 1 : found + 2]
        base, first = (16, found + 2) if letter in _HEX_WIDTHS else (8, found + 1)
        allowed = "0123456789abcdefABCDEF" if base == 16 else "01234567"
        ahead = text[first : first + _HEX_WIDTHS.get(letter, 3)]
        digits = ahead[: len(ahead) - len(ahead.lstrip(allowed))]
        if digits:
            code = int(digits, base)
            # No argument can hold a NUL, and a lone surrogate cannot be stored.
            if 0 < code < 0xD800 or 0xE000 <= code < 0x110000:
                pieces.append(chr(code))
            place = first + len(digits)
        else:
            pieces.append(_LETTERS.get(letter, "\\" + letter))
            place = found + 2
    return "".join(pieces) + text[place:]


def printf(template: str, arguments: list[str], budget: Budget) -> str | None:
    """What printf prints. None for a conversion that would need formatting."""
    pieces, used = [], 0
    while True:
        budget.spend(1 + len(template) // 2)
        place = 0
        while (found := template.find("%", place)) >= 0:
            pieces.append(unescape(template[place:found]))
            letter, place = template[found + 1 : found + 2], found + 2
            if letter == "%":
                pieces.append("%")
            elif letter in ("s", "d", "b"):
                value = arguments[used] if used < len(arguments) else ""
                pieces.append(unescape(value) if letter == "b" else value)
                used += 1
            else:
                return None
        pieces.append(unescape(template[place:]))
        if not 0 < used < len(arguments):
            return "".join(pieces)
