"""The JSON that a harness sends to a hook."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: Python refuses to read a whole number with more digits.
_MAX_DIGITS = 4300
#: JSON has no word for these. A reader takes the two numbers as infinite again.
_NO_WORD = {"inf": "1e999", "-inf": "-1e999", "nan": "null", "none": "null"}


def _whole(digits: str) -> float:
    return int(digits) if len(digits) <= _MAX_DIGITS else float(digits)


class _Options:
    """What the standard library's C scanner reads from a decoder."""

    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = _whole


def loads(text: str) -> Any:
    """json.loads without its import, which alone costs one bare start."""
    options: Any = _Options
    text = text.strip()
    try:
        value, end = _json.make_scanner(options)(text, 0)
    except (StopIteration, SystemError, RecursionError) as error:
        # Before Python 3.12 the scanner raises SystemError when json is not yet imported.
        raise ValueError("the text is not complete JSON") from error
    if end != len(text):
        raise ValueError("more text follows the JSON value")
    return value


def dumps(value: object) -> str:
    """json.dumps, also without the import. The result is always strict JSON."""
    if isinstance(value, dict):
        pairs = ((k if isinstance(k, str) else dumps(k), v) for k, v in value.items())
        return "{" + ", ".join(f"{dumps(k)}: {dumps(v)}" for k, v in pairs) + "}"
    if isinstance(value, str):
        return _json.encode_basestring_ascii(value)
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(dumps, value)) + "]"
    if value is None or isinstance(value, (int, float)):
        word = repr(value).lower()
        return _NO_WORD.get(word, word)
    raise TypeError(f"JSON cannot hold {type(value).__name__}")


def decode(raw: bytes) -> dict[str, Any]:
    # One harness sends two byte order marks, so the utf-8-sig codec is not enough.
    value = loads(raw.decode("utf-8", "replace").lstrip("\ufeff"))
    if not isinstance(value, dict):
        raise ValueError("the JSON value is not an object")
    return value


def _mended(value: Any) -> Any:
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {_mended(key): _mended(inner) for key, inner in value.items()}
    return [_mended(inner) for inner in value] if isinstance(value, list) else value


def of_harness(raw: bytes) -> dict[str, Any]:
    """As `decode`. A lone surrogate becomes U+FFFD, as when the harness hands it to a program."""
    fields = decode(raw)
    try:
        return _mended(fields) if b"\\ud" in raw or b"\\uD" in raw else fields
    except RecursionError as error:
        raise ValueError("the JSON value is too deep") from error


def text(fields: dict[str, Any], key: str) -> str:
    """A string field. One that is missing, null or of another type is empty."""
    value = fields.get(key)
    return value if isinstance(value, str) else ""


def table(fields: dict[str, Any], key: str) -> dict[str, Any]:
    """An object field. One that is missing, null or of another type is empty."""
    value = fields.get(key)
    return value if isinstance(value, dict) else {}
