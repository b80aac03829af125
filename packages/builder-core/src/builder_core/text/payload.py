"""The JSON that a harness sends to a hook."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    """What the standard library's C scanner reads from a decoder."""

    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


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
    """json.dumps, also without the import."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dumps(k)}: {dumps(v)}" for k, v in value.items()) + "}"
    if isinstance(value, str):
        return _json.encode_basestring_ascii(value)
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(dumps, value)) + "]"
    if value is None or isinstance(value, (int, float)):
        return "null" if value is None else repr(value).lower()
    raise TypeError(f"JSON cannot hold {type(value).__name__}")


def decode(raw: bytes) -> dict[str, Any]:
    # One harness sends two byte order marks, so the utf-8-sig codec is not enough.
    value = loads(raw.decode("utf-8", "replace").lstrip("\ufeff"))
    if not isinstance(value, dict):
        raise ValueError("the JSON value is not an object")
    return value


def text(fields: dict[str, Any], key: str) -> str:
    """A string field. One that is missing, null or of another type is empty."""
    value = fields.get(key)
    return value if isinstance(value, str) else ""


def table(fields: dict[str, Any], key: str) -> dict[str, Any]:
    """An object field. One that is missing, null or of another type is empty."""
    value = fields.get(key)
    return value if isinstance(value, dict) else {}
