"""Each committed manifest fits its harness's model, agrees with the others and names real paths."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from builder_core.dev.validate import calls
from builder_core.dev.validate.tree import Finding, Tree
from builder_core.harness.manifests import SPEC, Model
from builder_core.plugin import generate

_FIX = "Run `builder dev generate`. To change the file, change the spec or the adapter first."
_PATH_KEYS = ("hooks", "main", "path", "skills", "source")
_IN_PLUGIN = re.compile(r"""\$\{\w+\}"?/([^\s"']+)""")


def _texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each string in a JSON value, with the key that holds it."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, key)
    elif isinstance(value, dict):
        for inner, item in value.items():
            if not (inner == "source" and "path" in value):  # there, it is the kind of source
                yield from _texts(item, inner)


def _check_model(name: str, text: str, model: type[Model]) -> Iterator[Finding]:
    try:
        model.model_validate_json(text.encode(errors="replace"), strict=True)
    except ValidationError as invalid:
        for problem in invalid.errors():
            where = ".".join(str(key) for key in problem["loc"] if key != "[key]")
            yield Finding(name, f"`{where or 'the file'}`: {problem['msg']}.", _FIX)


def _check_identity(name: str, fields: dict[str, Any]) -> Iterator[Finding]:
    listed = fields.get("plugins")
    entries = [e for e in listed if isinstance(e, dict)] if isinstance(listed, list) else []
    for prefix, entry in [("", fields), *(("plugins.", entry) for entry in entries)]:
        for key in ("name", "version", "description"):
            # The `version` of a hooks file is the number of its format.
            if "name" in entry and key in entry and entry[key] != getattr(SPEC.identity, key):
                cause = f"`{prefix}{key}` differs from the spec, which all manifests share."
                yield Finding(name, cause, _FIX)


def _check_command(tree: Tree, name: str, command: str) -> Iterator[Finding]:
    found = _IN_PLUGIN.search(command)
    if not found:
        yield Finding(name, f"The hook `{command}` runs no file of the plugin.", _FIX)
    elif not tree.has(found[1]):
        yield Finding(name, f"A hook runs `{found[1]}`, which is missing.", _FIX)
    elif not os.access(tree.root / found[1], os.X_OK):
        yield Finding(name, f"A hook runs `{found[1]}`, which is not executable.", _FIX)
    yield from (Finding(name, cause, _FIX) for _, cause, _ in calls.problems(command))


def _check_paths(tree: Tree, name: str, fields: dict[str, Any]) -> Iterator[Finding]:
    for key, value in _texts(fields):
        if key == "command":
            yield from _check_command(tree, name, value)
        elif key in _PATH_KEYS and not value.startswith("./"):
            yield Finding(name, f"The path in `{key}` does not start with `./`.", _FIX)
        elif value.startswith("./") and not tree.has(value):
            fix = "Add it, or correct the path in the adapter and run `builder dev generate`."
            yield Finding(name, f"`{key}` names `{value}`, which is missing.", fix)


def _keys_of_others(name: str, model: type[Model]) -> set[str]:
    models = (generate.manifest(harness).MODELS.get(name) for harness in generate.with_plugin())
    return {key for other in models if other for key in other.model_fields} - {*model.model_fields}


def _check_file(tree: Tree, name: str, model: type[Model]) -> Iterator[Finding]:
    text = tree.text(name)
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        yield Finding(f"{name}:{getattr(error, 'lineno', 1)}", "The file is not JSON.", _FIX)
        return
    if isinstance(fields, dict) and (theirs := _keys_of_others(name, model)):
        fields = {key: value for key, value in fields.items() if key not in theirs}
        text = json.dumps(fields)
    yield from _check_model(name, text, model)
    if isinstance(fields, dict):
        yield from _check_identity(name, fields)
        yield from _check_paths(tree, name, fields)


def check(tree: Tree) -> Iterator[Finding]:
    """A fault in a file that several harnesses read counts once."""
    yield from dict.fromkeys(_findings(tree))


def _findings(tree: Tree) -> Iterator[Finding]:
    for harness in generate.with_plugin():
        for name, model in generate.manifest(harness).MODELS.items():
            if tree.has(name):
                yield from _check_file(tree, name, model)
            else:
                yield Finding(name, "The file is missing.", _FIX)
