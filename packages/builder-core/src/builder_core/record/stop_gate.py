"""The stop gate: one nudge for a turn that changed code and saw no result of a test on it."""

from __future__ import annotations

import time

from builder_core.harness.events import Event, Verdict
from builder_core.record import observed, reflog, turn_calls
from builder_core.system import cache, repository
from builder_core.text.quoting import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from builder_core.record.tree import Tree

_SECONDS = 10
_NUDGE = "builder: this turn changed code"
_REPEAT = "Then repeat your whole answer, since the person may see only your last message."


def _state(event: Event) -> dict[str, Any]:
    return cache.load("turns", event.session_key())


def is_new_turn(event: Event) -> bool:
    """A message that is not the person's goes on with the turn that is open."""
    is_typed = event.prompt and not event.prompt.startswith(_NUDGE)
    return not event.subagent and bool(is_typed or not _state(event))


def begin(event: Event) -> Tree | None:
    """Note the tree at the start of a turn. Outside a repository, there is none."""
    cache.take("turns", event.session_key())
    turn_calls.forget(event)
    repo = repository.find(event.cwd)
    if repo:
        from builder_core.record.tree import Tree

        tree = Tree(repo, _SECONDS, whole=False)
        if tree.dirty:
            from builder_core.record.weakened import copies

            copies.keep(repo.root, tree.dirty)
        offset = reflog.position(repo)
        state = {"root": repo.root, "head": tree.head, "dirty": tree.dirty, "reflog": offset}
        cache.save("turns", event.session_key(), {**state, "began": time.time()})
        return tree
    return None


def _judge(event: Event, state: dict[str, Any], builder: str) -> Verdict:
    from builder_core.record.tree import Tree

    repo = repository.find(state["root"])
    if repo is None or repo.root != state["root"]:
        return Verdict()
    tree = Tree(repo, _SECONDS)
    authored = reflog.has_authored(repo, state["reflog"])
    changed = tree.changed_since(state["head"], state["dirty"], follow_head=authored)
    if not changed:
        return Verdict()
    from builder_core.record import turn_rule
    from builder_core.record.weakened import can_weaken

    began = state.get("began", 0)
    if not any(map(turn_rule.is_code, changed)) or turn_calls.had_none(event, began):
        return Verdict()
    verdict = _on_proof(event, state, builder, tree, changed)
    if any(map(can_weaken, changed)):
        verdict = _on_weakened(verdict, state, builder, tree, changed)
    return Verdict(block=f"{verdict.block} {_REPEAT}") if verdict.block else verdict


def _on_weakened(
    verdict: Verdict, state: dict[str, Any], builder: str, tree: Tree, changed: list[str]
) -> Verdict:
    """This has its own turn to speak, since a skip can be the answer to the nudge for proof."""
    from builder_core.record.weakened import turn

    places = turn.news(tree, state, changed)
    if not places:
        return verdict
    if state.get("told_weakened"):
        said = f"{verdict.notice or 'builder:'} Weakened with no recorded reason: {places}."
        return Verdict(block=verdict.block, notice=said)
    state["told_weakened"] = True
    return Verdict(
        block=f"{verdict.block or _NUDGE + '.'} This turn weakened tests ({places}). Undo that, or "
        f'record why with `{builder} decide "WHAT, in FILE" --why "WHY"` and tell the person.'
    )


def _on_proof(
    event: Event, state: dict[str, Any], builder: str, tree: Tree, changed: list[str]
) -> Verdict:
    from builder_core.record import turn_rule
    from builder_core.record.turn_facts import Facts

    began = state.get("began", 0)
    facts = Facts(tree, began)
    decision = facts.decide(changed)
    action, cause, path = decision.action, decision.cause, decision.path
    if action == turn_rule.QUIET:
        return Verdict()
    if action == turn_rule.NUDGE and observed.open_jobs(event, began):
        cause = f"a check has not ended, so wait for it; {cause}"
    cause = one_line(cause, 400)
    if action == turn_rule.NOTICE or state.get("nudged") or event.stop_was_blocked:
        return Verdict(notice=f"builder: not proved ({cause}).")
    return Verdict(
        block=f"{_NUDGE}, such as {one_line(path, 100)}, and it has no fresh proof ({cause}). "
        f'{facts.advice(builder)} If you cannot prove it, tell the person "not proved", and why.'
    )


def end(event: Event, builder: str) -> Verdict:
    """`builder` is the agent's command for builder."""
    state = None if event.subagent or event.is_paused else _state(event)
    if not state or (event.wakes_for_jobs and observed.open_jobs(event, state.get("began", 0))):
        return Verdict()
    cache.take("turns", event.session_key())
    verdict = _judge(event, state, builder) if turn_calls.could_write(event) else Verdict()
    if verdict.block:
        cache.save("turns", event.session_key(), {**state, "nudged": True})
    return verdict
