"""The settings in a repository's builder.json that hooks need. The file can never allow a send."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.system import files, repository
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from builder_core.text.marker_kinds import Rules

#: Where `builder sync` puts the scripts and settings of a team's pack.
PACK = ".builder/pack"


def _read(path: str) -> dict[str, Any]:
    try:
        return payload.decode(os.fsencode(files.read(path))) if os.path.isfile(path) else {}
    except ValueError:
        # The slower reader accepts comments, and names the line of a real error.
        from builder_core.text import jsonc

        return jsonc.read(path)


class Project:
    def __init__(self, folder: str, commit: str | None = None) -> None:
        """With a commit's id, read the file as that commit has it. That needs no checkout."""
        self.root = repository.project_root(folder)
        if commit:
            self.path = f"builder.json of commit {commit[:12]}"
            self._fields = self._read_at(folder, commit)
        else:
            self.path = os.path.join(self.root, "builder.json")
            self._fields = _read(self.path)

    def _read_at(self, folder: str, commit: str) -> dict[str, Any]:
        from builder_core.system import git
        from builder_core.text import jsonc

        if not git.output(folder, "ls-tree", "--full-tree", commit, "builder.json"):
            return {}
        try:
            fields = jsonc.loads(git.output(folder, "cat-file", "blob", f"{commit}:builder.json"))
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise BuilderError(
                f"{self.path} is not a valid JSON object.", "Correct it on that commit's branch."
            )
        return fields

    def _wrong(self, field: str, fix: str) -> BuilderError:
        return BuilderError(f'"{field}" in {self.path} is not valid.', fix)

    def _field(self, name: str) -> Any:
        return next((value for key, value in self._fields.items() if key.lower() == name), None)

    def has_team(self) -> bool:
        return self._field("team") is not None

    def _with_pack(self, name: str) -> Any:
        """The repository's own value wins. Only checks join the pack's."""
        own = self._field(name)
        pack = _read(os.path.join(self.root, PACK, "builder.json")) if self.has_team() else {}
        if name == "checks" and isinstance(own, dict) and isinstance(pack.get(name), dict):
            return {**pack[name], **own}
        return own if name in map(str.lower, self._fields) else pack.get(name)

    def has_conventional_commits(self) -> bool:
        style = self._with_pack("commits")
        if style is not None and str(style).strip().lower() != "conventional":
            raise self._wrong("commits", 'Set it to "conventional", or remove it.')
        return style is not None

    def needs_proof(self) -> bool:
        """Whether the gate on a push asks for fresh proof."""
        gates = self._with_pack("gates")
        if gates is None:
            return False
        if not isinstance(gates, dict) or not all(
            key.lower() == "proof" and isinstance(value, bool) for key, value in gates.items()
        ):
            raise self._wrong("gates", 'Set it to {"proof": true}, or remove it.')
        return any(gates.values())

    def markers(self) -> Rules:
        from builder_core.text.marker_kinds import Rules

        added = self._field("markers")
        try:
            return Rules({} if added is None else added, self.path)
        except ValueError as error:
            raise self._wrong("markers", f"Correct this: {error}.") from error

    def checks(self) -> dict[str, str]:
        """The shell command of each check, by its name."""
        checks = self._with_pack("checks")
        if checks is None:
            return {}
        if not isinstance(checks, dict) or not all(
            isinstance(command, str) and command.strip() and "\0" not in command
            for command in checks.values()
        ):
            raise self._wrong("checks", 'Give each name one command: {"test": "make test"}.')
        return {name: command.strip() for name, command in checks.items()}
