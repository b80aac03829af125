"""The check before builder itself sends. The same rules and yeses apply as to any other send."""

from __future__ import annotations

import contextlib
import os
import time

from builder_core.errors import BuilderError
from builder_core.guards import concern, judgement, policy
from builder_core.guards.classifier.send import Send
from builder_core.guards.concern import Concern
from builder_core.harness import registry
from builder_core.ledger import holds, rules, sends
from builder_core.presence import sessions as presence
from builder_core.system import cache, repository
from builder_core.text.masking import mask


def passed_the_guard(send: Send) -> bool:
    """The pre-tool hook knows what builder's own commands send, and marks a call that can run."""
    own = presence.own()
    return any(
        (entry.kind, entry.destination) == (send.kind, send.destination)
        and own in (None, (entry.harness, entry.session))
        and entry.state in ("allowed", "held")
        and cache.read("in-flight", entry.call) is not None
        for entry in sends.newest(50, since=time.time() - holds.PENDING_SECONDS)
    )


def require_person(cause: str | None = None) -> None:
    """The guard holds the person's own commands, but it cannot see one inside a script."""
    if registry.marked() and not passed_the_guard(Send(concern.WIDEN, "", "")):
        raise BuilderError(
            cause
            or "This command runs inside a harness with no yes, so it can come from the agent.",
            "The person can run it in their own terminal.",
        )


def _log(judged: judgement.Judgement, cwd: str) -> None:
    """No hook sees the person's own command. Unlogged, an agent's held try would wait for ever."""
    now, found = time.time(), repository.find(cwd)
    about = (now, "terminal", "", f"terminal-{os.getpid()}-{now}")
    place = (found.id if found else None, found.branch() if found else None)
    entries = []
    for each, rule in judged.rules.items():
        by = f"rule {rule.id}" if rule and each not in judged.uncovered else "yes in a terminal"
        what = (each.send.kind, mask(each.send.destination), "builder ticket")
        entries.append(sends.Entry(*about, *place, *what, "allowed", by, None))
    with contextlib.suppress(OSError):
        sends.keep(entries)


def require(wanted: list[Send], cwd: str, *, said_yes: bool) -> None:
    """`said_yes` is the command's --yes. It counts only in the person's own terminal."""
    if not wanted:
        return
    judged = judgement.Judgement([Concern(send, "", cwd) for send in wanted], rules.read(), cwd)
    for each, rule in judged.denied.items():
        raise BuilderError(
            f"Nothing was sent: {judgement.line(each)} is against {policy.describe(rule)}.",
            "Only the person can change that, with `builder rules`. Do not try another route.",
        )
    in_a_harness = bool(registry.marked())
    for each in judged.uncovered:
        if not (passed_the_guard(each.send) if in_a_harness else said_yes):
            raise BuilderError(
                f"Nothing was sent: {judgement.line(each)} needs a send rule or the person's yes.",
                "The person can run this command with --yes in their own terminal, or add a rule "
                "with `builder rules add`.",
            )
    if not in_a_harness:
        _log(judged, cwd)
