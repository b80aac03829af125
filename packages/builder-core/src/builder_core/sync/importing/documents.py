"""A harness's JSON or TOML file, read so that sync can later edit what `init` takes from it."""

from __future__ import annotations

import re
from typing import Any

from builder_core.errors import BuilderError
from builder_core.sync import places
from builder_core.sync.edits import json_text, toml_text
from builder_core.text import blocks, jsonc

_NOT_TEXT = "it is not UTF-8 text"


def read(root: str, file: str, key: tuple[str, ...]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its top object, and the one at this key. A ValueError says why nothing can be taken."""
    try:
        text = places.text(root, places.real_name(root, file)) or ""
    except BuilderError as error:
        raise ValueError(error.cause.rstrip(".")) from error
    if "\0" in text:
        raise ValueError(_NOT_TEXT)
    if file.endswith(".toml"):
        top = toml_text.loads(blocks.without(text, False))
    elif twice := json_text.repeated(json_text.find(json_text.parse(text), key)):
        raise ValueError(f'"{twice[-1]}" is there twice')
    else:
        top = jsonc.loads(text)
    inner = top
    for step in key:
        if not isinstance(inner := inner.get(step, {}), dict):
            raise ValueError(f'"{step}" is not an object')
    if re.search(r"\\udc[89a-f]", repr(inner)):  # a stray byte in a comment does no harm
        raise ValueError(_NOT_TEXT)
    return top, inner
