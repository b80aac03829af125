"""Read a `builder.json`. An error names the file, the field and the fix."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from builder_core import config
from builder_core.errors import BuilderError
from builder_core.sync import lock, spec
from builder_core.sync.edits import json_text
from builder_core.sync.spec import Spec
from builder_core.system import files
from builder_core.text import jsonc
from builder_core.text.quoting import one_line

NAME = "builder.json"
_FIXES = {
    "missing": "Add it",
    "model_type": "Give an object, in { }",
    "dict_type": "Give an object, in { }",
    "list_type": "Give a list, in [ ]",
    "string_type": "Give a text, in quotes",
    "string_unicode": "Save the file as UTF-8",
    "bool_type": "Give true or false",
}


def wrong(source: str, field: str, fix: str) -> BuilderError:
    return BuilderError(f'"{one_line(field)}" in {source} is not valid.', fix)


def _fix(fault: Mapping[str, Any]) -> str:
    place = fault["loc"]
    if fault["type"] == "extra_forbidden":
        above = ".".join(map(str, place[:-1]))
        return config.fix_for(place[-1], above if above in config.KEYS else f"{place[0]}.*")
    if fault["type"] == "string_pattern_mismatch":
        is_name = fault["ctx"]["pattern"] == spec.NAME
        return "Use up to 64 letters, digits, - and _" if is_name else "Give a text, or remove it"
    said = fault["msg"].removeprefix("Value error, ").replace("Input should be", "Give")
    return _FIXES.get(fault["type"], str(said))


def parse(fields: object, source: str) -> Spec:
    try:
        return Spec.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(str(step) for step in fault["loc"] if step != "[key]")
        if not field:
            raise BuilderError(f"{source} is not valid.", _fix(fault) + ".") from error
        raise wrong(source, field, _fix(fault) + ".") from error


def read(folder: str, source: str = NAME) -> Spec:
    path = os.path.join(folder, NAME)
    if not os.path.isfile(path):
        raise BuilderError(f"There is no {NAME} in {folder}.", "Run `builder init` to write one.")
    if os.path.getsize(path) > json_text.MAX_BYTES:
        raise BuilderError(f"{source} is larger than 1 MB.", "Move long text to a guidance file.")
    text = files.read(path)
    try:
        twice = json_text.repeated(json_text.parse(text))
    except ValueError as error:
        if lock.CONFLICT.search(text):
            raise BuilderError(f"{source} has a merge conflict.", "Resolve it first.") from error
        raise BuilderError(
            f"{source} is not valid: {error}.", "Correct the file, and save it as UTF-8."
        ) from error
    if twice:
        raise wrong(source, ".".join(twice), "It is there twice. Remove one.")
    return parse(jsonc.loads(text), source)
