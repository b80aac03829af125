"""A destination comes from the settings as they are now. An earlier command can change them."""

from __future__ import annotations

from builder_core.guards.classifier.send import PUSHES, Send
from builder_core.shell.command import Command


class Retargets:
    """What the commands so far in one call can have changed."""

    def __init__(self) -> None:
        self._unread: list[Command] = []
        self._is_new = self._moved_more = self._moved_context = False
        self._branch: str | None = None
        self._new_place: str | None = None

    def add(self, command: Command) -> None:
        self._unread.append(command)

    def prepare(self, command: Command) -> None:
        """After a change of Kubernetes context, the kubeconfig on disk no longer says where."""
        if self._moved_context:
            command.env = {**command.env, "KUBECONFIG": "/dev/null"}
        elif command.program == "kubectx" or "use-context" in command.words[1:4]:
            self._moved_context = True

    def _read(self) -> None:
        from builder_core.guards.classifier.git import remotes
        from builder_core.guards.classifier.git import verbs as git

        for command in filter(git.retargets, self._unread):
            verbs = command.words[1:4]
            if "checkout" in verbs or "switch" in verbs:
                names = [word for word in command.words[2:] if not word.startswith("-")]
                is_new = bool({"-b", "-c"}.intersection(command.words[2:]))
                is_plain = len(names) == 1 or (is_new and bool(names))
                self._branch = names[0] if is_plain else "(unknown)"
                self._is_new = is_new and is_plain and type(names[0]) is str
            else:
                self._moved_more = True
            if "remote" in verbs or "config" in verbs:
                self._new_place = remotes.place(command.words[-1]) or self._new_place
        self._unread = []

    def check(self, sends: list[Send], command: Command) -> list[Send]:
        """The command's sends, each marked as not exact if an earlier command can move it."""
        is_push = (
            command.program == "git" and "push" in command.words and "stash" not in command.words
        )
        if is_push or any(send.kind in PUSHES for send in sends):
            self._read()
        if is_push and self._new_place and not sends and "--dry-run" not in command.words:
            return [
                Send("push", self._new_place, "an earlier command sets this remote", exact=False)
            ]
        for send in (send for send in sends if send.kind in PUSHES):
            remote, _, ref = send.destination.partition("#")
            is_named = any(
                word.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") == ref
                for word in command.words
            )
            if self._branch and ref and ref != "*" and not is_named and "refs/tags/" not in ref:
                send.destination = f"{remote}#{self._branch}"
                send.exact = send.exact and self._is_new and "HEAD" in command.words
            send.exact = send.exact and not self._moved_more
        return sends
