"""Each entry of a harness's hooks files, as builder.json would hold it."""

from __future__ import annotations

import glob
import math
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import ValidationError

from builder_core.harness.surface import Hooks
from builder_core.sync import ignoring, sources
from builder_core.sync.importing import documents
from builder_core.sync.spec import MAX_SECONDS, VARIABLE, Hook
from builder_core.text import masking
from builder_core.text.quoting import shell_word

#: The repository's root at the start of a path, in each way that a command names it.
_ROOT = re.compile(
    r'"?(\$\(git rev-parse --show-toplevel[^)]*\)|\$\{?\w+_PROJECT_DIR(:-[^}]*)?\}?)"?/'
)
Place = tuple["str | int", ...]


class Kept(NamedTuple):
    harness: str
    file: str
    place: Place
    #: The harness's own name of it.
    event: str
    #: The command, as if it started at the repository's root.
    plain: str
    #: A text says why builder.json cannot hold it.
    hook: Hook | str


def _plain(command: str) -> str:
    return _ROOT.sub(lambda root: "./" + '"' * (root[0].count('"') % 2), command)


def _with_arguments(command: str, arguments: list[Any]) -> str:
    """No shell reads these words, but the harness expands a variable in them."""

    def word(text: str) -> str:
        parts = enumerate(VARIABLE.split(text))
        return "".join(f'"${{{p}}}"' if n % 2 else shell_word(p) for n, p in parts if p) or "''"

    return " ".join(word(str(text)) for text in (command, *arguments))


def _obstacle(root: str, handler: dict[str, Any], run: str) -> str:
    if handler.get("type", "command") != "command":
        return f'builder.json holds only commands, and its type is "{handler["type"]}"'
    if handler.get("shell") == "powershell" or not run.strip():
        return "it has no command for a POSIX shell"
    if masking.mask_prose(str(handler)) != str(handler):
        return "it seems to hold a secret. Put a variable in the place of the value"
    script = sources.script(root, _plain(run)) if handler.get("cwd", ".") == "." else None
    is_gone = script and not os.path.exists(os.path.join(root, script))
    if script and is_gone and not ignoring.by_the_person(root, [script], ()):
        return f"its script {os.path.normpath(script)} is not there"
    return ""


def _hook(harness: str, form: Hooks, event: str, handler: dict[str, Any], run: str) -> Hook | str:
    """The command stays as it is: the hook gets the variables of the harness that it is from."""
    on = next((kind for kind, own in form.events.items() if own == event), event)
    given: dict[str, Any] = {"on": on, "run": run, "written_for": harness}
    if seconds := handler.get("timeout"):
        is_number = re.fullmatch(r"\d+(\.\d+)?", str(seconds).strip())
        # Many people give milliseconds, and the harness then waits that many seconds.
        given["timeout"] = math.ceil(min(float(seconds), MAX_SECONDS)) if is_number else seconds
    if handler.get("matcher") not in (None, "", "*", ".*"):
        given["matcher"] = handler["matcher"]
    known = ("type", "command", "args", "matcher", "timeout")
    options = {key: value for key, value in handler.items() if key not in known}
    if options.get("cwd") == ".":
        del options["cwd"]
    try:
        return Hook.model_validate({**given, **({"options": options} if options else {})})
    except ValidationError as error:
        field = str((*error.errors()[0]["loc"], "options")[0])
        return f"its {'event' if field == 'on' else field} has a form that builder.json lacks"


def _handlers(events: dict[str, Any]) -> Iterator[tuple[Place, Any]]:
    """Each with the matcher of its group."""
    for event, entries in events.items():
        for n, entry in enumerate(entries if isinstance(entries, list) else [None]):
            if isinstance(entry, dict) and isinstance(entry.get("hooks"), list):
                for m, one in enumerate(entry["hooks"]):
                    group = {"matcher": entry.get("matcher")}
                    yield (event, n, "hooks", m), {**group, **one} if isinstance(one, dict) else one
            else:
                yield (event, n), entry


def _of_file(root: str, harness: str, form: Hooks, file: str) -> Iterator[Kept]:
    top, events = documents.read(root, file, form.key)
    why = f'"{form.off_switch}" turns it off' if top.get(form.off_switch) else ""
    if file.endswith(".toml"):
        why = f"builder edits no hook in TOML. Move it to {form.file}"
    for place, given in _handlers(events):
        event, place = str(place[0]), (*form.key, *place)
        if not isinstance(given, dict):
            yield Kept(harness, file, place, event, "", "it does not have the form of a hook")
            continue
        handler = {dict(form.aliases).get(key, str(key)): value for key, value in given.items()}
        run = handler["command"] if isinstance(handler.get("command"), str) else ""
        if run and isinstance(handler.get("args"), list):
            run = _with_arguments(run, handler["args"])
        if ".builder/" not in run:
            hook = why or _obstacle(root, handler, run) or _hook(harness, form, event, handler, run)
            yield Kept(harness, file, place, event, _plain(run), hook)


def files_of(root: str, form: Hooks) -> list[str]:
    patterns = (os.path.join(glob.escape(root), one) for one in (form.file, *form.other_files))
    found = (os.path.relpath(path, root) for one in patterns for path in sorted(glob.glob(one)))
    return list(dict.fromkeys(found))


def read(root: str, harness: str, form: Hooks) -> Iterator[Kept]:
    for file in files_of(root, form):
        if not form.template:
            try:
                yield from _of_file(root, harness, form, file)
            except ValueError as error:
                yield Kept(harness, file, (), "", "", str(error))
        elif file != form.file:
            yield Kept(harness, file, (), "", "", "it is code that runs inside one harness")
