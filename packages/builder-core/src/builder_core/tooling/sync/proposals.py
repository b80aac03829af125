"""The harnesses and the checks that `builder init` finds."""

from __future__ import annotations

import os
import re
from collections import Counter

from builder_core.basics import files, programs, registry
from builder_core.tooling.sync import sources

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
        if programs.find(registry.adapter(name).PROGRAMS)
        or any(p and readers[p] == 1 and os.path.exists(os.path.join(root, p)) for p in paths)
    ]
