"""What each check reads and reports: the files that git tracks or would add, and a finding."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from builder_core.dev.validate import markdown
from builder_core.errors import BuilderError
from builder_core.system import files, git, repository


class Finding(NamedTuple):
    #: A file, `file:line`, `commit ID` or `title`.
    place: str
    cause: str
    fix: str


_PROSE = re.compile(
    r"(README|CONTRIBUTING|AGENTS|SECURITY|(docs|skills)/.+"
    r"|packages/[^/]+/(README|src/.+/soul/.+))\.md"
)


class Tree:
    def __init__(self, root: Path) -> None:
        if repository.find(str(root)) is None:
            raise BuilderError(
                f"{root} is not a git repository.",
                "Run the command in a clone, or run `git init` first.",
                wrong_call=True,
            )
        self.root = root
        listed = git.output(str(root), "ls-files", "-zco", "--exclude-standard", seconds=120)
        names = filter(None, listed.split("\0"))
        self.names = sorted({name for name in names if os.path.lexists(root / name)})
        self._pages: dict[str, markdown.Page] = {}
        self._paths = {".", *self.names, *(str(p) for n in self.names for p in Path(n).parents)}

    def has(self, path: str) -> bool:
        """Whether a clone gets this file or folder. Case counts, whatever the file system."""
        return os.path.normpath(path) in self._paths and (self.root / path).exists()

    def matching(self, pattern: str | re.Pattern[str]) -> list[str]:
        return [name for name in self.names if re.fullmatch(pattern, name)]

    def prose(self) -> list[str]:
        """The skills, the docs and the soul."""
        return self.matching(_PROSE)

    def text(self, name: str) -> str:
        """A broken link or a submodule has no text."""
        path = self.root / name
        return files.read(str(path)) if path.is_file() else ""

    def page(self, name: str) -> markdown.Page:
        if name not in self._pages:
            self._pages[name] = markdown.parse(self.text(name))
        return self._pages[name]
