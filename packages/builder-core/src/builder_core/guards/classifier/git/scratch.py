"""Repositories that a call makes itself, whose remotes are all on this machine."""

from __future__ import annotations

import os

from builder_core.guards.classifier.arguments import locate
from builder_core.guards.classifier.git import remotes
from builder_core.guards.classifier.git.call import Call
from builder_core.guards.classifier.git.verbs import retargets
from builder_core.shell.command import Command
from builder_core.shell.options import Options
from builder_core.shell.scope import TEMPORARY
from builder_core.system import repository

_VALUED = ("-b", "--branch", "--initial-branch", "-o", "--origin", "--depth", "--object-format")
_PLAIN = (*_VALUED, "-q", "--quiet", "--bare", "--mirror", "--no-local", "--single-branch")
#: These change the branch or the tag that a push sends, and never the remote.
_KEEP_REMOTES = ("checkout", "switch", "branch", "tag", "rebase", "symbolic-ref")


def _path(folder: str | None, path: str) -> str:
    found = locate(folder, path)
    return os.path.normpath(found) if found else ""


def _is_local(url: str) -> bool:
    return type(url) is str and remotes.place(url) is None


def _is_plain(call: Call) -> bool:
    harmless = ("user.", "init.defaultbranch", "commit.", "protocol.")
    return not call.git_folder and all(key.startswith(harmless) for key, _ in call.settings)


class Scratch:
    def __init__(self) -> None:
        self._folders: set[str] = set()
        #: Each new repository, and the folder in which a failed `cd` to it leaves the shell.
        self._made: dict[str, str | None] = {}
        self._remotes: set[tuple[str, str]] = set()
        self._is_certain = True

    def add(self, command: Command) -> None:
        if command.program == "mkdir":
            self._folders.update(_path(command.cwd, word) for word in command.words[1:])
        elif self._is_certain and retargets(command):
            self._is_certain = command.program == "git" and self._follow(Call(command))

    def _follow(self, call: Call) -> bool:
        """Whether each remote is still known to be local."""
        options = Options(call.arguments, _VALUED)
        words = options.operands
        if call.verb in _KEEP_REMOTES:
            return not options.has("-x", "--exec")
        if not _is_plain(call) or any(name not in _PLAIN for name, _ in options.pairs):
            return False
        if call.verb == "init":
            # A `cd` to a folder that is not there fails, and git then runs in the old one.
            here = _path(call.folder, ".")
            if words or here in self._folders or here.startswith(TEMPORARY) or os.path.isdir(here):
                self._made[_path(call.folder, words[0] if words else ".")] = None
            return True
        if call.verb == "clone" and len(words) == 2:
            folder = _path(call.folder, words[1])
            self._made[folder] = None if call.command.decides_status else call.command.cwd or ""
            self._remotes.add((folder, options.value("-o", "--origin") or "origin"))
            return _is_local(words[0])
        if call.verb == "remote" and len(words) == 3 and words[0] in ("add", "set-url"):
            self._remotes.add((_path(call.folder, "."), words[1]))
            return _is_local(words[2])
        return False

    def keeps(self, push: Command) -> bool:
        """Whether this `git push` goes from a new repository to one of its local remotes."""
        call = Call(push)
        folder = _path(call.folder, ".")
        if not (self._is_certain and folder and folder in self._made and _is_plain(call)):
            return False
        before = self._made[folder]
        if before not in (None, push.cwd) and (not before or repository.find(before)):
            return False
        options = Options(call.arguments, ("-o", "--push-option"))
        remote = [*options.operands, "origin"][0]
        is_named = (folder, remote) in self._remotes or ("/" in remote and _is_local(remote))
        strays = any(name.startswith(("--re", "--e")) for name, _ in options.pairs)
        return call.verb == "push" and is_named and not strays and not repository.find(folder)
