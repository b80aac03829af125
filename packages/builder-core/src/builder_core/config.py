"""A repository's builder.json: its keys, and the settings that hooks need. It allows no send."""

from __future__ import annotations

import os
import sys

from builder_core.errors import BuilderError
from builder_core.system import files, repository
from builder_core.text import payload
from builder_core.text.quoting import quoted

# A tool call's hook reads this file, so each slow import waits until it is needed.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from builder_core.text.marker_kinds import Rules

#: Where `builder sync` puts the scripts and settings of a team's pack.
PACK = ".builder/pack"
#: The end of the name of each file that `builder decide` writes.
DECISION_FILE = ".decision.md"
#: The keys of each object in the file. A `*` stands for a name that the person chooses.
KEYS = {
    "": "$schema harnesses experimental generated checks commits markers gates decisions "
    "guidance reminder skills scoped_rules subagents commands mcp hooks permissions team "
    "bootstrap worktree",
    "permissions": "deny ask",
    "permissions.deny": "commands read edit",
    "permissions.ask": "commands read edit",
    "gates": "proof review",
    "markers": "kinds evidence",
    "markers.kinds.*": "fields words checked",
    "mcp.*": "command args env url headers sse",
    "hooks.*": "on tool run timeout written_for matcher options",
    "worktree": "setup teardown timeout",
    "team": "url ref without",
    "bootstrap": "url ref version",
}
_told: set[str] = set()


def fix_for(key: str, place: str) -> str:
    """What to do about an unknown key in one of the objects in KEYS."""
    from difflib import get_close_matches

    known = [name for name in KEYS[place].split() if name != "$schema"]
    if close := get_close_matches(key.lower(), known, 1):
        return f'Rename it to "{close[0]}"'
    return f"Remove it. The fields are: {', '.join(known)}"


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
        self._unknown: list[tuple[str, str, str]] = []
        if commit:
            self.path = f"builder.json of commit {commit[:12]}"
        else:
            self.path = os.path.join(self.root, "builder.json")
        self._fields = self._known(self._read_at(folder, commit) if commit else _read(self.path))

    def _known(self, value: Any, place: str = "", path: str = "") -> Any:
        """The value without its unknown keys, which a newer builder can have written."""
        if not isinstance(value, dict):
            return value
        if f"{place}.*" in KEYS:
            return {k: self._known(v, f"{place}.*", f"{path}{k}.") for k, v in value.items()}
        if place not in KEYS:
            return value
        known: dict[str, Any] = {}
        for key, inner in value.items():
            if (name := key.strip().lower()) in KEYS[place].split():
                inside = f"{place}.{name}" if place else name
                known.setdefault(name, self._known(inner, inside, f"{path}{key}."))
            else:
                self._unknown.append((path, key, place))
        return known

    def unknown_keys(self) -> list[BuilderError]:
        return [
            BuilderError(
                f"{quoted(path[:-1]) + ' in ' if path else ''}builder.json has the unknown key "
                f"{quoted(key)}, which has no effect.",
                f"{fix_for(key, place)}. If a newer builder has that key, update builder.",
            )
            for path, key, place in self._unknown
        ]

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

    def has_team(self) -> bool:
        return self._fields.get("team") is not None

    def _setting(self, name: str) -> Any:
        """The repository's own value wins over the pack's. Only checks join the pack's.

        A misspelt key turns a setting off, so a command or a git gate that reads one names each
        unknown key once. A harness's hook stays silent.
        """
        if self._unknown and sys.argv[1:2] != ["hook"]:
            for line in map(str, self.unknown_keys()):
                if line not in _told:
                    _told.add(line)
                    print(f"builder: {line}", file=sys.stderr)
        own = self._fields.get(name)
        pack = _read(os.path.join(self.root, PACK, "builder.json")) if self.has_team() else {}
        if name == "checks" and isinstance(own, dict) and isinstance(pack.get(name), dict):
            return {**pack[name], **own}
        return self._fields.get(name, pack.get(name))

    def has_conventional_commits(self) -> bool:
        style = self._setting("commits")
        if style is not None and str(style).strip().lower() != "conventional":
            raise self._wrong("commits", 'Set it to "conventional", or remove it.')
        return style is not None

    def has_gate(self, name: str) -> bool:
        """Whether the gate on a push asks for a fresh "proof", or for a passing "review"."""
        gates = self._setting("gates")
        if gates is None:
            return False
        if not isinstance(gates, dict) or not isinstance(gates.get(name, False), bool):
            raise self._wrong("gates", f'Set it to {{"{name}": true}}, or remove it.')
        return bool(gates.get(name))

    def needs_proof(self) -> bool:
        return self.has_gate("proof")

    def decisions(self) -> str | None:
        """The folder of the decision files, from the root. It is inside the worktree."""
        given = self._setting("decisions")
        if given is None:
            return None
        name = given.strip().replace("\\", "/") if isinstance(given, str) else ""
        parts = [part for part in name.split("/") if part not in ("", ".")]
        is_outside = name.startswith(("/", "~")) or {"..", ".git"} & set(map(str.lower, parts))
        if not parts or is_outside or not name.isprintable():
            fix = 'Name a folder inside the repository, such as "docs/decisions".'
            raise self._wrong("decisions", fix)
        path = os.path.join(self.root, *parts)
        if os.path.realpath(path) != path:
            raise self._wrong("decisions", "Name a folder with no symbolic link in its path.")
        return "/".join(parts)

    def markers(self) -> Rules:
        from builder_core.text.marker_kinds import Rules

        added = self._setting("markers")
        try:
            return Rules({} if added is None else added, self.path)
        except ValueError as error:
            raise self._wrong("markers", f"Correct this: {error}.") from error

    def checks(self) -> dict[str, str]:
        """The shell command of each check, by its name."""
        checks = self._setting("checks")
        if checks is None:
            return {}
        if not isinstance(checks, dict) or not all(
            isinstance(command, str) and command.strip() and "\0" not in command
            for command in checks.values()
        ):
            raise self._wrong("checks", 'Give each name one command: {"test": "make test"}.')
        return {name: command.strip() for name, command in checks.items()}

    def worktree_commands(self) -> tuple[dict[str, str], int]:
        """The setup and teardown commands of a ticket's worktree, and the seconds that each has."""
        given = self._setting("worktree")
        if not isinstance(given, (dict, type(None))):
            raise self._wrong("worktree", 'Give it commands: {"setup": "npm ci"}.')
        texts = {key: value for key, value in (given or {}).items() if value is not None}
        seconds = texts.pop("timeout", 600)
        if type(seconds) is not int or not 0 < seconds <= 3600:
            raise self._wrong("worktree", 'Give "timeout" as 1 to 3600 seconds.')
        for key, text in texts.items():
            # The person approves what they see, so no character can be hidden.
            seen = "".join(text.replace("\t", "").split("\n")) if isinstance(text, str) else ""
            if not seen.strip() or not seen.isprintable():
                raise self._wrong("worktree", f'Give "{key}" as one text of visible characters.')
        return texts, seconds
