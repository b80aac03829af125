"""`builder init`: write a builder.json from what the repository and the machine have."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections import Counter
from typing import Any

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.sync import places, sources, spec_file, transaction
from builder_core.sync.edits import json_text
from builder_core.sync.importing import kinds
from builder_core.sync.importing.found import Proposal
from builder_core.system import files, process, repository
from builder_core.text import jsonc

#: For each check: a file, a pattern in it, and the command. The first match wins.
_SIGNS = {
    "test": (
        ("Makefile", r"^test\s*:", "make test"),
        ("justfile", r"^test\b.*:", "just test"),
        ("package.json", r'"test"\s*:\s*"(?!echo \\"Error)', "{node} test"),
        ("pyproject.toml", r"pytest", "{python}pytest -q"),
        ("pytest.ini", r"", "{python}pytest -q"),
        ("Cargo.toml", r"", "cargo test"),
        ("go.mod", r"", "go test ./..."),
    ),
    "lint": (
        ("Makefile", r"^lint\s*:", "make lint"),
        ("justfile", r"^lint\b.*:", "just lint"),
        ("package.json", r'"lint"\s*:', "{node} run lint"),
        ("pyproject.toml", r"^\[tool\.ruff", "{python}ruff check ."),
    ),
}
_NODE = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}
_PYTHON = {"uv.lock": "uv run ", "poetry.lock": "poetry run "}
_QUESTIONS = {
    "checks": "Use these checks",
    **{key: f"Import these {kind.title}" for key, kind in kinds.KINDS.items()},
}


def checks(root: str) -> dict[str, str]:
    present = [name for name in files.names(root) if os.path.isfile(os.path.join(root, name))]
    node = next((tool for name, tool in _NODE.items() if name in present), "npm")
    python = next((tool for name, tool in _PYTHON.items() if name in present), "")
    found: dict[str, str] = {}
    for check, signs in _SIGNS.items():
        for file, pattern, command in signs:
            paths = (os.path.join(root, name) for name in present if name.lower() == file.lower())
            if any(re.search(pattern, files.read(path), re.M) for path in paths):
                found.setdefault(check, command.format(node=node, python=python))
    return found


def harnesses(root: str) -> list[str]:
    """Those on PATH, and those with a file here that no other harness reads."""
    surfaces = {n: s for n, s in sources.all_surfaces().items() if not s.experimental}
    own = {n: {s.hooks.file, *s.mcp.files, s.guidance.file, s.skills} for n, s in surfaces.items()}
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


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--harness", action="append", metavar="NAME", help="repeat it, or use commas")
    add("--check", action="append", type=_check, metavar="NAME=COMMAND", help="you can repeat it")
    add("--no-checks", action="store_true", help="propose no checks")
    add("--no-import", action="store_true", help="import no MCP server and no hook")
    add("--guidance", metavar="FILE", help="the Markdown file for AGENTS.md")
    add("--skills", metavar="FOLDER", help="the folder of the team's skills")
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


def _shown(value: object) -> str:
    return ", ".join(value) if isinstance(value, (list, dict)) else str(value)


def _fields(
    root: str, options: argparse.Namespace, has: set[str], offers: dict[str, Proposal]
) -> tuple[dict[str, Any], list[str]]:
    given = {key: getattr(options, key) for key in ("experimental", "generated", "commits")}
    given.update(guidance=options.guidance, skills=options.skills, checks=dict(options.check or []))
    given = {"harnesses": _names(options.harness or []), **given}
    proposed, notes = kinds.collect(root, offers)
    proposed = {"checks": {} if options.no_checks else checks(root), **proposed}
    asks = sys.stdin.isatty() and not options.yes
    if not given["harnesses"] and "harnesses" not in has:
        found = harnesses(root)
        answer = _ask(f"Which harnesses get files? [{', '.join(found)}]") if asks else ""
        is_yes = answer.lower() in ("", "y", "yes")
        given["harnesses"] = found if is_yes else _names([answer])
        if not given["harnesses"]:
            choices = ", ".join(sources.all_surfaces())
            raise BuilderError("No harness was found.", f"Give --harness with any of: {choices}.")
    for key, found in proposed.items():
        if found and not given.get(key) and key not in has:
            shown = ", ".join(found.values()) if key == "checks" else _shown(found)
            if not asks or not _ask(f"{_QUESTIONS[key]}: {shown}? [Y/n]").lower().startswith("n"):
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
    fields, notes = _fields(root, options, {key.lower() for key in jsonc.loads(text)}, offers)
    for key, value in fields.items():
        text = text if json_text.parse(text) else json_text.add_top(text)
        top = json_text.parse(text)
        text = json_text.add(text, top, key, value) if top else text
    sources.surfaces(spec_file.parse(jsonc.loads(text), spec_file.NAME))
    if fields:
        transaction.put(root, name, places.Content(text))
    kinds.hand_over(root, offers, jsonc.loads(text))
    if "hooks" in fields:
        notes.append(
            "Check each imported script. On another harness, it reads builder's payload, and it "
            "blocks only with exit 2."
        )
    shown = (f"  {key}: {_shown(value)}" for key, value in fields.items())
    lines = ["Wrote builder.json." if fields else "builder.json needs no change.", *shown, *notes]
    lines.append("Next: `builder sync --diff` shows the files, and `builder sync` writes them.")
    output.report(options, {"path": name, "added": fields, "notes": notes}, "\n".join(lines))
    return 0
