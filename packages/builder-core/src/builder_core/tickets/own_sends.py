"""What a `builder ticket` command sends, from its words alone, so that the guard can hold it."""

from __future__ import annotations

from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Command


def of(command: Command, harness: str) -> list[Send]:
    verb, words, cwd = "".join(command.words[2:3]), command.words[3:], command.cwd or "/"
    if verb == "review":
        from builder_core.tickets.review import choice as review_choice

        return review_choice.sends_of_review(words, cwd, harness)
    if verb in ("start", "clean"):
        from builder_core.tickets import remote_claim

        read = remote_claim.sends_of_start if verb == "start" else remote_claim.sends_of_clean
        return read(words, cwd)
    return []
