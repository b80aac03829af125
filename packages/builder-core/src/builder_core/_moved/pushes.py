"""The messages of a push. `guards/secrets/pushes.py` now reads them with the commits."""

from __future__ import annotations

from builder_core.guards.classifier.git import push, verbs
from builder_core.guards.classifier.git.nested import is_git
from builder_core.guards.secrets.pushes import Carried
from builder_core.shell.command import Command


class Push(push.Push):
    def messages(self) -> str:
        return Carried(self.call.command, self.sends(), []).messages


def outgoing_messages(command: Command) -> str:
    return Carried(command, verbs.sends(command), []).messages if is_git(command) else ""
