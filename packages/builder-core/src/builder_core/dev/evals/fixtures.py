"""A fixture: a prompt, a small repository, tool limits and bullets. It serves every harness."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints

from builder_core.dev.evals import documents, expectations
from builder_core.errors import BuilderError
from builder_core.harness.headless import Tool
from builder_core.system import files

#: Where a checkout keeps them.
FOLDER = "tests/evals"
#: The files that each fixture's repository starts from.
_COMMON = "common"
_PARTS = ("prompt.md", "fixture.toml", "expect.md")
_FIX = "docs/develop/checks.md describes each file of a fixture."
_Program = Annotated[str, StringConstraints(pattern=r"^\w[\w.+-]*$")]


class Settings(documents.Document):
    """`fixture.toml`"""

    allowed_tools: list[Tool]
    denied_programs: list[_Program] = Field(default_factory=list)
    #: Shell text that runs after the first commit. The agent starts in the folder where it ends.
    setup: str = ""
    #: Shell text that answers in place of a program.
    stand_ins: dict[_Program, str] = Field(default_factory=dict)


class Script(documents.Document):
    run: list[str] = Field(default_factory=list)
    say: str


class Scripts(documents.Document):
    """`scripts.toml`: one agent that meets each mechanical bullet, and one that meets none."""

    good: Script
    bad: Script


def _files(folder: Path) -> dict[str, Path]:
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    litter = {"__pycache__", ".DS_Store"}
    return {name.as_posix(): path for name, path in found.items() if litter.isdisjoint(name.parts)}


def _digest(named: Iterable[tuple[str, Path]]) -> str:
    texts = [(name, files.read(str(path))) for name, path in named]
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:12]


def digest(folders: Iterable[str]) -> str:
    """It changes when a file in one of the folders does."""
    return _digest(pair for folder in folders for pair in _files(Path(folder)).items())


class Fixture:
    def __init__(self, folder: Path) -> None:
        for part in _PARTS:
            if not (folder / part).is_file():
                raise BuilderError(f"{folder / part} is missing.", _FIX)
        self.name, self._folder = folder.name, folder
        self.prompt = files.read(str(folder / "prompt.md")).strip()
        if not self.prompt:
            raise BuilderError(f"{folder / 'prompt.md'} is empty.", "Write the person's request.")
        self.settings = documents.read(folder / "fixture.toml", Settings, _FIX)
        self.bullets = expectations.read(folder / "expect.md")
        self.files = {**_files(folder.parent / _COMMON), **_files(folder / "repo")}
        #: A result counts only for the fixture as it was then.
        self.digest = _digest([*((part, folder / part) for part in _PARTS), *self.files.items()])

    def script(self, kind: str) -> Script:
        path = self._folder / "scripts.toml"
        if not path.is_file():
            raise BuilderError(f"{path} is missing.", _FIX)
        scripts = documents.read(path, Scripts, _FIX)
        return scripts.good if kind == "good" else scripts.bad


def names(folder: Path) -> list[str]:
    found = files.names(str(folder))
    return [name for name in found if any((folder / name / part).exists() for part in _PARTS)]


def select(folder: Path, wanted: list[str]) -> list[Fixture]:
    """With none wanted, all of them."""
    known = {name.lower(): name for name in names(folder)}
    if not known:
        raise BuilderError(f"{folder} holds no fixture.", _FIX, wrong_call=True)
    for name in wanted:
        if name.lower() not in known:
            fix = f"Name one of: {', '.join(known.values())}."
            raise BuilderError(f"There is no fixture {name!r}.", fix, wrong_call=True)
    chosen = dict.fromkeys(name.lower() for name in wanted or known)
    return [Fixture(folder / known[name]) for name in chosen]
