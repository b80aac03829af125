"""One reason why a call cannot pass in silence."""

from __future__ import annotations

from builder_core.guards.classifier.send import KINDS, Send

#: Kinds that are not sends. No rule covers them: each needs its own yes.
WIDEN, SKIP_HOOK, DENY_LIST, UNREAD = "widen", "skip-hook", "deny-list", "unread"
#: An `ask` entry of the repository's permissions.
PERMISSION = "permission"
#: A credential would go out. One yes covers that finding from then on.
SECRET = "secret"
#: The call is wrong as it is, so a yes does not help. `why` holds the fix.
REFUSED = "refused"
#: The call destroys work that builder cannot save. Rules take it as a kind of send.
DESTROY = "destroy"
_MAX_RULE_TEXT = 300


class Concern:
    def __init__(
        self, send: Send, action: str, folder: str | None, reader: str | None = None
    ) -> None:
        self.send = send
        #: What must be the same, beside the kind and the destination, for a yes to cover it.
        self.action = action
        #: Where it runs, if that is known.
        self.folder = folder
        #: The teammate or room that an MCP message is for. Rules of kind `message` match it.
        self.reader = reader
        #: For a kind in BY_ARGUMENTS: the command's variables and arguments.
        self.arguments = ""
        self.can_be_a_rule = send.exact
        #: For a SECRET: the id of each finding.
        self.findings: list[str] = []

    @property
    def is_send(self) -> bool:
        return self.send.kind in KINDS


def of_kind(kind: str, why: str, action: str, folder: str | None) -> Concern:
    return Concern(Send(kind, "", why), action, folder)


def of_loss(why: str, script: str, root: str) -> Concern:
    """The narrow rule for a loss names the worktree and the whole call."""
    found = Concern(Send(DESTROY, root, why), script, root)
    found.arguments = script.strip()
    found.can_be_a_rule = len(script) <= _MAX_RULE_TEXT and found.arguments.isprintable()
    return found


def not_checked(cause: str) -> str:
    return f"builder could not check it. {cause} `builder off` ends such holds"
