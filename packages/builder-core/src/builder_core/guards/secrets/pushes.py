"""What a push in a tool call carries: commits that exist, and one that the call would make."""

from __future__ import annotations

from builder_core.errors import BuilderError
from builder_core.guards.classifier.git.call import Call
from builder_core.guards.classifier.git.nested import is_git
from builder_core.guards.classifier.send import Send
from builder_core.guards.secrets import findings, history
from builder_core.guards.secrets.findings import Finding
from builder_core.guards.secrets.pending import Pending
from builder_core.shell.command import Command
from builder_core.system import git

_SECONDS = 8


class Carried:
    def __init__(self, command: Command, sends: list[Send], earlier: list[Command]) -> None:
        self.findings: list[Finding] = []
        #: The messages of the commits and the tags.
        self.messages = ""
        #: Why the scan is not whole, if it is not.
        self.problem = ""
        adding = [send for send in sends if send.kind in ("push", "force-push")]
        try:
            for push in dict.fromkeys(send.push for send in adding):
                if push:
                    self._scan(push.call, push.remote, push.tips(), push.tags(), earlier)
                elif is_git(command) and Call(command).verb == "push":  # its remote is new
                    self._scan(Call(command), None, ["HEAD"], [], earlier)
            if not adding and command.program == "gh" and "--push" in command.words:
                self._scan(Call(Command(["git"], cwd=command.cwd)), None, ["HEAD"], [], earlier)
        except BuilderError as error:
            self.problem = error.cause

    def _scan(
        self,
        call: Call,
        remote: str | None,
        tips: list[str],
        tags: list[str],
        earlier: list[Command],
    ) -> None:
        repo = call.repository()
        if repo is None:
            return
        chosen = [f"--git-dir={call.git_folder}"] if call.git_folder else []

        def ask(calls: list[list[str]]) -> list[str]:
            fine = (0, 1) if calls[0][0] == "check-ignore" else (0,)
            return git.outputs(repo.root, [chosen + each for each in calls], _SECONDS, fine=fine)

        pending = Pending(earlier, repo.root)
        self.findings += pending.scan(ask)
        # A commit that only another remote has is new to this one.
        known = ["--not", f"--remotes={remote}"] if remote else []
        revisions = list(dict.fromkeys([*tips, *pending.revisions]))
        found, messages = history.scan(ask, [*revisions, *known]) if revisions else ([], "")
        annotation = "--format=%(if)%(*objectname)%(then)%(contents)%(end)"
        notes = ask([["for-each-ref", annotation, *tags]])[0] if tags else ""
        self.findings += found + findings.in_text(notes, "the message of a tag")
        self.messages += f"{notes}\n{messages}\n"
