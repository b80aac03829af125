"""One git command line: its global options, its verb and its repository."""

from __future__ import annotations

import os

from builder_core.guards.classifier.arguments import locate
from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options, git_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.system.repository import Repository

_ONLY_PRINT = ("-h", "--help", "-v", "--version", "--html-path", "--man-path", "--info-path")


class Call:
    def __init__(self, command: Command) -> None:
        self.command = command
        words = command.words[1:]
        if command.program.startswith("git-"):
            words = [command.program[4:], *words]
        options = git_options(words)
        rest = [] if options.has(*_ONLY_PRINT) else options.operands
        #: The global options, as typed.
        self.before = words[: len(words) - len(options.operands)]
        self.verb = rest[0] if rest else ""
        self.arguments = rest[1:]
        #: The folder that git runs in, or None if that is not known.
        self.folder = command.cwd
        # A path that grows with each -C would make the time quadratic.
        for count, path in enumerate(options.values("-C")):
            self.folder = locate(self.folder, path) if count < 20 else None
        given = options.value("--git-dir") or command.env.get("GIT_DIR")
        self.git_folder = locate(self.folder, given) if given else None
        if given:
            self.folder = self.git_folder and (self.folder or self.git_folder)
        #: The verb is neither git's own nor an alias, so it names a program `git-VERB`.
        self.is_add_on = False
        #: What -c and the environment set, in order.
        self.settings = _settings(options, command.env)

    def repository(self) -> Repository | None:
        from builder_core.system import repository

        if self.folder is None or not os.path.isdir(self.folder):
            return None
        given = self.git_folder or self.folder
        try:
            if os.path.isfile(f"{given}/HEAD") and (
                self.git_folder or os.path.isdir(f"{given}/objects")
            ):
                return repository.Repository(self.folder, given)
            return repository.find(os.path.dirname(given) if self.git_folder else given)
        except (OSError, ValueError):
            return None

    def ask(self, *words: str) -> str | None:
        """What git prints in this repository, or None if it fails."""
        from builder_core.system import git

        if self.folder is None or any("\0" in word for word in words):
            return None
        chosen = ("--git-dir", self.git_folder) if self.git_folder else ()
        try:
            result = git.run(self.folder, *chosen, *words, seconds=2)
        except ValueError:  # a word that the system cannot encode
            return None
        return result.out if result.code == 0 else None


def _settings(options: Options, env: dict[str, str]) -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []
    while (key := env.get(f"GIT_CONFIG_KEY_{len(found)}")) is not None:
        found.append((key, env.get(f"GIT_CONFIG_VALUE_{len(found)}", "")))
    count = env.get("GIT_CONFIG_COUNT", "0")
    if count.isdecimal() and len(count) < 9:
        del found[int(count) :]
    for pair in env.get("GIT_CONFIG_PARAMETERS", "").split("' '"):
        key, equals, value = pair.replace("'='", "=").strip("' ").partition("=")
        found += [(key, value)] if equals else []
    for name, text in options.pairs:
        if text and name in ("-c", "--config-env"):
            key, equals, value = text.partition("=")
            if name == "--config-env":
                found.append((key, env.get(value, Word(f"${value}"))))
            else:
                found.append((key, type(text)(value if equals else "true")))
    if not found:
        return []
    from builder_core.guards.classifier.git.config import canonical

    return [(canonical(key), value) for key, value in found]
