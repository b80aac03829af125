"""Where a shell call edits files or writes through git, for the rule of one writer a ticket."""

from __future__ import annotations

import os

from builder_core.shell.command import Command

_COMMITS = frozenset(["commit", "merge", "cherry-pick", "revert", "am", "pull"])
_GIT_WRITES = _COMMITS | frozenset(
    [
        "add",
        "apply",
        "checkout",
        "clean",
        "mv",
        "rebase",
        "reset",
        "restore",
        "rm",
        "stash",
        "switch",
        "update-index",
        "update-ref",
    ]
)
_ONLY_LOOK = ("list", "show", "--dry-run", "--check", "--help", "--stat")
_CHANGE_ALL = ("rm", "mv", "touch", "tee", "truncate")


class Write:
    def __init__(self, path: str, commits_on: str | None = None) -> None:
        self.path = path
        #: For a commit: the branch that the same call switches to first, or else empty.
        self.commits_on = commits_on


def _edited(command: Command) -> list[str]:
    names = [word for word in command.words[1:] if not word.startswith("-")]
    if command.program in _CHANGE_ALL:
        return names
    is_in_place = command.program in ("sed", "perl") and any(
        word.startswith(("-i", "-pi", "--in-place")) for word in command.words
    )
    return names[-1:] if is_in_place or command.program == "cp" else []


def of(commands: list[Command]) -> list[Write]:
    found = []
    switched: dict[str, str] = {}
    for command in commands:
        for name in (*command.writes, *_edited(command)):
            if (
                type(name) is str
                and not name.startswith("/dev/")
                and (command.cwd or name[:1] == "/")
            ):
                found.append(Write(os.path.join(command.cwd or "/", name)))
        if command.program != "git":
            continue
        from builder_core.guards.classifier.git.call import Call

        call = Call(command)
        folder = call.git_folder or call.folder
        if (
            folder is None
            or call.verb not in _GIT_WRITES
            or set(call.arguments[:1]) & set(_ONLY_LOOK)
        ):
            continue
        found.append(Write(folder, switched.get(folder, "") if call.verb in _COMMITS else None))
        names = [word for word in call.arguments if not word.startswith("-")]
        is_file = "--" in call.arguments or (
            names and os.path.lexists(os.path.join(folder, names[0]))
        )
        if names and (call.verb == "switch" or (call.verb == "checkout" and not is_file)):
            switched[folder] = names[0]
    return found
