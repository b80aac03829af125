"""The stop gate: one nudge for a turn that changed code and has no fresh proof."""

from __future__ import annotations

import os

from builder_core.harness.events import Event, Verdict
from builder_core.record import reflog
from builder_core.system import cache, repository
from builder_core.text.quoting import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SECONDS = 10
_NUDGE = "builder: this turn changed code"
_PROSE_ENDINGS = (".md", ".markdown", ".rst", ".adoc", ".txt", ".png", ".jpg", ".jpeg", ".gif")
_PROSE_NAMES = ("license", "licence", "copying", "notice", "authors", "readme", "changelog")
#: What a run or a file manager leaves behind in a repository that does not ignore it.
_LITTER_ENDINGS = (".pyc", ".log", ".ds_store", ".coverage", ".swp", "nohup.out")
_CODE_IN_TXT = ("requirements", "constraints", "cmakelists")


def is_code(path: str) -> bool:
    path = path.lower()
    if path.endswith(".txt") and any(word in path for word in _CODE_IN_TXT):
        return True
    return (
        not path.endswith(_PROSE_ENDINGS + _LITTER_ENDINGS)
        and os.path.basename(path) not in _PROSE_NAMES
    )


def _state(event: Event) -> dict[str, Any]:
    return cache.load("turns", event.session_key())


def begin(event: Event) -> None:
    """Note the tree. A message that is not the person's goes on with the turn that is open."""
    if event.subagent or ((not event.prompt or event.prompt.startswith(_NUDGE)) and _state(event)):
        return
    cache.take("turns", event.session_key())
    repo = repository.find(event.cwd)
    if repo:
        from builder_core.record.tree import Tree

        tree = Tree(repo, _SECONDS, whole=False)
        offset = reflog.position(repo)
        state = {"root": repo.root, "head": tree.head, "dirty": tree.dirty, "reflog": offset}
        cache.save("turns", event.session_key(), state)


def _lack(state: dict[str, Any]) -> tuple[str, str, str] | None:
    """What the turn lacks, the command for it and one changed file. None if it can end."""
    from builder_core.record.tree import Tree

    repo = repository.find(state["root"])
    if repo is None or repo.root != state["root"]:
        return None
    tree = Tree(repo, _SECONDS)
    authored = reflog.has_authored(repo, state["reflog"])
    changed = tree.changed_since(state["head"], state["dirty"], follow_head=authored)
    code = next(filter(is_code, changed), None)
    if code is None:
        return None
    from builder_core.record.line import Line
    from builder_core.record.proof import Proof

    proof = Proof(Line(repo.root), _SECONDS, tree)
    if proof.is_proved:
        return None
    if proof.required:
        return one_line("; ".join(f"{c.name}: {c.cause}" for c in proof.lacking)), "prove", code
    return "no check has passed on this tree", "prove -- COMMAND", code


def end(event: Event, builder: str) -> Verdict:
    """`builder` is the agent's command for builder."""
    state = None if event.subagent or event.is_paused else _state(event)
    if not state:
        return Verdict()
    cache.take("turns", event.session_key())
    lack = _lack(state)
    if lack is None:
        return Verdict()
    if state.get("nudged") or event.stop_was_blocked:
        return Verdict(notice=f"builder: not proved ({lack[0]}).")
    cache.save("turns", event.session_key(), {**state, "nudged": True})
    choose = ", with a test or a run that covers the change" if "COMMAND" in lack[1] else ""
    return Verdict(
        block=f"{_NUDGE}, such as {one_line(lack[2], 100)}, and it has no fresh proof ({lack[0]}). "
        f"Run `{builder} {lack[1]}`{choose}. "
        'If you cannot prove it, tell the person "not proved", and why.'
    )
