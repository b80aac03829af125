"""The commands that test and lint a project, with its own package manager."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from builder_core.system import files

#: In package.json, up to the name of a script.
_SCRIPT = r'"scripts"\s*:\s*\{(?:"(?:\\.|[^"\\])*"|[^"}])*?"'
#: For each check: a file, a pattern in it, and the command. The first match wins.
_SIGNS = {
    "test": (
        ("Makefile", r"^test\s*:(?!=)", "make test"),
        ("justfile", r"^@?test( .*)?:(?!=)", "just test"),
        ("package.json", _SCRIPT + r'test"\s*:\s*"(?!echo \\"Error)', "{node} test"),
        ("pyproject.toml", r"pytest", "{python}pytest -q"),
        ("pytest.ini", r"", "{python}pytest -q"),
        ("Cargo.toml", r"", "cargo test"),
        ("go.mod", r"", "go test ./..."),
    ),
    "lint": (
        ("Makefile", r"^lint\s*:(?!=)", "make lint"),
        ("justfile", r"^@?lint( .*)?:(?!=)", "just lint"),
        ("package.json", _SCRIPT + r'lint"\s*:', "{node} run lint"),
        ("pyproject.toml", r"^\[tool\.ruff", "{python}ruff check ."),
    ),
}
_NODE = (
    *(
        ("package.json", rf'"packageManager"\s*:\s*"{n}@', n)
        for n in ("pnpm", "yarn", "bun", "npm")
    ),
    ("pnpm-lock.yaml", "", "pnpm"),
    ("pnpm-workspace.yaml", "", "pnpm"),
    ("yarn.lock", "", "yarn"),
    ("bun.lock", "", "bun"),
    ("bun.lockb", "", "bun"),
)
_PYTHON = (
    *((f"{tool}.lock", "", f"{tool} run ") for tool in ("uv", "poetry", "pdm", "pixi")),
    ("Pipfile", "", "pipenv run "),
    *(("pyproject.toml", rf"^\[tool\.{n}\b", f"{n} run ") for n in ("uv", "poetry", "pdm")),
)


def _first(root: str, signs: Iterable[tuple[str, str, str]]) -> str:
    present = {name.lower(): os.path.join(root, name) for name in files.names(root)}
    for file, pattern, answer in signs:
        path = present.get(file.lower(), "")
        if os.path.isfile(path) and (not pattern or re.search(pattern, files.read(path), re.M)):
            return answer
    return ""


def checks(root: str) -> dict[str, str]:
    tools = {"node": _first(root, _NODE) or "npm", "python": _first(root, _PYTHON)}
    found = {name: _first(root, signs).format(**tools) for name, signs in _SIGNS.items()}
    # `bun test` starts bun's own runner, and not the project's script.
    return {name: run.replace("bun test", "bun run test") for name, run in found.items() if run}
