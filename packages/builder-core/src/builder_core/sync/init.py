"""`builder init`: write a builder.json from what the repository and the machine have."""

from __future__ import annotations

import argparse
import os
import sys
from collections import Counter
from typing import Any

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.surface import Surface
from builder_core.sync import places, sources, spec_file, transaction
from builder_core.sync.edits import json_text
from builder_core.sync.importing import kinds, unread
from builder_core.sync.importing.checks import checks
from builder_core.sync.importing.found import Proposal
from builder_core.sync.importing.hook_entries import files_of
from builder_core.system import process, repository
from builder_core.text import jsonc, masking
from builder_core.text.quoting import inert, one_line

_QUESTIONS = {
    "checks": "Use these checks",
    **{key: f"Import these {kind.title}" for key, kind in kinds.KINDS.items()},
}


def _paths(root: str, surface: Surface) -> set[str]:
    servers = (file for form in (surface.mcp, *surface.other_mcp) for file in form.files)
    return {*files_of(root, surface.hooks), surface.guidance.file, surface.skills, *servers}


def harnesses(root: str) -> list[str]:
    """Those on PATH, and those with a file here that no other harness reads."""
    surfaces = {n: s for n, s in sources.all_surfaces().items() if not s.experimental}
    own = {name: _paths(root, surface) for name, surface in surfaces.items()}
    readers = Counter(path for paths in own.values() for path in paths)
    return [
        name
        for name, paths in own.items()
        if process.find(registry.adapter(name).PROGRAMS)
        or any(p and readers[p] == 1 and os.path.exists(os.path.join(root, p)) for p in paths)
    ]


def _check(text: str) -> tuple[str, str]:
    name, _, command = (part.strip() for part in text.partition("="))
    if not name or not command:
        raise argparse.ArgumentTypeError("give NAME=COMMAND, such as 'test=make test'")
    return name, command


def _url(text: str) -> str:
    if not text.strip() or masking.mask(text) != text:
        raise argparse.ArgumentTypeError("give a git URL with no password: builder.json is shared")
    return text.strip()


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--harness", action="append", metavar="NAME", help="repeat it, or use commas")
    add("--check", action="append", type=_check, metavar="NAME=COMMAND", help="you can repeat it")
    add("--no-checks", action="store_true", help="propose no checks")
    add("--no-import", action="store_true", help="import nothing from the harnesses' files")
    add("--guidance", metavar="FILE", help="the Markdown file for AGENTS.md")
    add("--skills", metavar="FOLDER", help="the folder of the team's skills")
    add("--team", type=_url, metavar="URL", help="the git repository of the team's pack")
    add("--ref", help="its branch or tag; default: main")
    add("--commits", choices=["conventional"], help="the commit convention")
    add("--generated", choices=["committed", "ignored"], help="default: committed")
    add("--experimental", action="store_true", help="allow an experimental harness")
    add("--yes", action="store_true", help="take each proposal; the default with no terminal")
    output.add_json(parser)


def _ask(question: str) -> str:
    print(question, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def _names(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(texts).replace(",", " ").lower().split()))


def _is_entry(value: object) -> bool:
    """A table of lists, such as the deny entries, is only a group."""
    return isinstance(value, dict) and not all(isinstance(one, list) for one in value.values())


def _shown(value: object) -> str:
    """A table gives its names, and each text or list beside its name."""
    if isinstance(value, dict):
        value = [k if _is_entry(v) else f"{k} ({_shown(v)})" for k, v in value.items()]
    return inert(", ".join(map(str, value)) if isinstance(value, list) else str(value))


def _lacked(key: str, found: object, present: object) -> list[str]:
    if isinstance(found, dict) and isinstance(present, dict):
        found = {name: value for name, value in found.items() if name not in present}
    if not found or found == present:
        return []
    return [f'not taken: {_shown(found)}, because builder.json has "{key}" already.']


def _fields(
    root: str, options: argparse.Namespace, has: dict[str, Any], offers: dict[str, Proposal]
) -> tuple[dict[str, Any], list[str]]:
    given = {key: getattr(options, key) for key in ("experimental", "generated", "commits")}
    given.update(guidance=options.guidance, skills=options.skills, checks=dict(options.check or []))
    given = {"harnesses": _names(options.harness or []), **given}
    if options.team:
        given["team"] = {"url": options.team, **({"ref": options.ref} if options.ref else {})}
    elif options.ref:
        raise BuilderError("--ref names a branch of the team's pack.", "Give --team URL too.")
    proposed, notes = kinds.collect(root, offers)
    proposed = {"checks": {} if options.no_checks else checks(root), **proposed}
    asks = sys.stdin.isatty() and not options.yes
    if not given["harnesses"] and "harnesses" not in has and "team" not in {*has, *given}:
        found = harnesses(root)
        answer = _ask(f"Which harnesses get files? [{', '.join(found)}]") if asks else ""
        is_yes = answer.lower() in ("", "y", "yes")
        given["harnesses"] = found if is_yes else _names([answer])
        if not given["harnesses"]:
            choices = ", ".join(sources.all_surfaces())
            raise BuilderError("No harness was found.", f"Give --harness with any of: {choices}.")
    for key, found in proposed.items():
        if key in has or given.get(key):
            notes += _lacked(key, found, has.get(key, given.get(key))) if key != "checks" else []
        elif found:
            question = f"{_QUESTIONS[key]}: {_shown(found)}? [Y/n]"
            if not asks or not _ask(question).lower().startswith("n"):
                given[key] = found
    notes += [
        f'kept: builder.json has "{key}" already.' for key in given if given[key] and key in has
    ]
    return {key: value for key, value in given.items() if value and key not in has}, notes


def run(options: argparse.Namespace) -> int:
    """A builder.json that exists only gains the fields that it lacks."""
    root = repository.project_root(os.getcwd())
    name = places.real_name(root, spec_file.NAME)
    old = places.text(root, name)
    if old is not None:
        spec_file.read(root)
    text = old or ""
    offers = {} if options.no_import else kinds.proposals(root)
    has = {key.lower(): value for key, value in jsonc.loads(text).items()}
    fields, notes = _fields(root, options, has, offers)
    notes += map(one_line, unread.notes(root) if offers else [])
    for key, value in fields.items():
        text = text if json_text.parse(text) else json_text.add_top(text)
        top = json_text.parse(text)
        text = json_text.add(text, top, key, value) if top else text
    sources.surfaces(spec_file.parse(jsonc.loads(text), spec_file.NAME))
    if fields:
        transaction.put(root, name, places.Content(text))
    try:
        kinds.hand_over(root, offers, jsonc.loads(text))
    except OSError as error:  # a sandbox can keep git's folder read-only
        notes.append(
            f"The imported entries stay yours, because builder cannot write in git's folder "
            f"({error.strerror}). Run `builder init` again in your own terminal."
        )
    shown = (f"  {key}: {_shown(value)}" for key, value in fields.items())
    lines = ["Wrote builder.json." if fields else "builder.json needs no change.", *shown, *notes]
    if "team" in {*has, *fields}:
        lines.append("Next: `builder team install` fetches the pack, and writes the files.")
    else:
        lines.append("Next: `builder sync --diff` shows the files, and `builder sync` writes them.")
    output.report(options, {"path": name, "added": fields, "notes": notes}, "\n".join(lines))
    return 0
