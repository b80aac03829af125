"""The branch that the earlier commands of a call leave checked out."""

from __future__ import annotations

import os

from builder_core.guards.classifier.git.call import Call
from builder_core.guards.classifier.git.config import Config
from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options

_CREATES = ("-b", "-B", "-c", "-C", "--create", "--force-create")
_QUIET = ("-q", "--quiet", "-f", "--force", "--no-track")


class Switched:
    """What `moves`, each a checkout, a switch or the end of a rebase, do before `push` runs."""

    def __init__(self, moves: list[Command], push: Call) -> None:
        #: The branch that they switch to, or None if they leave it as it is.
        self.branch: str | None = None
        self.is_certain = True
        self.created: set[str] = set()
        here = push.repository()
        for command in moves:
            call = Call(command)
            there = call.repository() if command.program == "git" else None
            if here is None or there is None:
                self.is_certain = False
            elif there.git_folder == here.git_folder:
                self._follow(call, there.branch())

    def can_move(self, operands: list[str], config: Config) -> bool:
        """Whether a push with these operands can go to another branch than it seems."""
        specs = operands[1:]
        if not self.is_certain and (not specs or any(map(_is_head, specs))):
            return True
        # A new branch can follow the remote and the branch that it starts from.
        follows = config.value("push.default") in ("upstream", "tracking")
        has_choice = not operands and len(config.named("remote", "url")) > 1
        is_named = bool(specs) and all(":" in spec for spec in specs)
        return bool(self.created) and (has_choice or (follows and not is_named))

    def _follow(self, call: Call, first: str | None) -> None:
        options = Options(call.arguments, _CREATES)
        new, names = options.value(*_CREATES), options.operands
        name = new or (names[0] if len(names) == 1 else None)
        if call.verb == "rebase":
            name = self.branch or first
        elif new:
            self.created.add(new)
        elif _restores_files(call, names):
            return
        elif name not in self.created and not _has_ref(call, f"refs/heads/{name}"):
            name = None
        is_plain = call.verb == "rebase" or all(n in _CREATES + _QUIET for n, _ in options.pairs)
        self.branch = name
        # After `git switch x; git push`, a switch that fails leaves the push on the old branch.
        self.is_certain = type(name) is str and is_plain and call.command.decides_status


def _is_head(spec: str) -> bool:
    return spec.removeprefix("+") in ("HEAD", "@") or isinstance(spec, Word)


def _has_ref(call: Call, *patterns: str) -> bool:
    return bool(call.ask("for-each-ref", "--count=1", *patterns))


def _restores_files(call: Call, names: list[str]) -> bool:
    if call.verb != "checkout" or not names or type(names[-1]) is not str:
        return False
    name = names[-1]
    is_file = os.path.lexists(os.path.join(call.folder or "/", name))
    return is_file and not _has_ref(call, f"refs/heads/{name}", f"refs/remotes/*/{name}")
