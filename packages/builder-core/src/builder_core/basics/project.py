"""The settings in a repository's builder.json that hooks need. The file can never allow a send."""

from __future__ import annotations

import os

from builder_core.basics import files, payload, repository
from builder_core.basics.errors import BuilderError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Project:
    def __init__(self, folder: str) -> None:
        self.root = repository.project_root(folder)
        self.path = os.path.join(self.root, "builder.json")
        self._fields = self._read() if os.path.isfile(self.path) else {}

    def _read(self) -> dict[str, Any]:
        try:
            return payload.decode(os.fsencode(files.read(self.path)))
        except ValueError:
            # The slower reader accepts comments, and names the line of a real error.
            from builder_core.basics import jsonc

            return jsonc.read(self.path)

    def _wrong(self, field: str, fix: str) -> BuilderError:
        return BuilderError(f'"{field}" in {self.path} is not valid.', fix)

    def _field(self, name: str) -> Any:
        return next((value for key, value in self._fields.items() if key.lower() == name), None)

    def has_conventional_commits(self) -> bool:
        style = self._field("commits")
        if style is not None and str(style).strip().lower() != "conventional":
            raise self._wrong("commits", 'Set it to "conventional", or remove it.')
        return style is not None

    def checks(self) -> dict[str, str]:
        """The shell command of each check, by its name."""
        checks = self._field("checks")
        if checks is None:
            return {}
        if not isinstance(checks, dict) or not all(
            isinstance(command, str) and command.strip() and "\0" not in command
            for command in checks.values()
        ):
            raise self._wrong("checks", 'Give each name one command: {"test": "make test"}.')
        return {name: command.strip() for name, command in checks.items()}
