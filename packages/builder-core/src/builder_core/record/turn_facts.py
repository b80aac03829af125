"""Gather what the rule for the end of a turn needs from the receipts, and word its answer."""

from __future__ import annotations

from builder_core.ledger.record import Record
from builder_core.record import code, proof, turn_rule
from builder_core.record.line import Line
from builder_core.record.tree import Tree
from builder_core.record.turn_rule import NOTICE, NUDGE, QUIET, Decision, Ran
from builder_core.text.quoting import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SECONDS = 10


class Facts:
    def __init__(self, tree: Tree, began: float) -> None:
        self._root, self._began = tree.repo.root, began
        self.proof = proof.Proof(Line(self._root), _SECONDS, tree)
        self._code = code.fingerprint(tree) if self.proof.receipts else ""

    def _is_current(self, receipt: Record) -> bool:
        is_same_code = receipt.data.get("code") == self._code
        return is_same_code or proof.is_on(receipt, self.proof.fingerprint)

    def _traits(self, receipt: Record) -> dict[str, Any]:
        if receipt.data.get("kind") or "kinds" in receipt.data:
            return receipt.data
        from builder_core.record import outcome  # it loads slowly, and only an old receipt needs it

        return outcome.traits(receipt.data["command"], self._root)

    def _ran(self, receipt: Record) -> Ran:
        ran = proof.as_run(receipt, is_current=self._is_current(receipt))
        if ran.kind:
            return ran
        # The agent chose this check for `builder prove`. Only a named check outranks that choice.
        kinds = self._traits(receipt)["kinds"]
        is_test = "test" in kinds or not self.proof.required or (receipt.data["name"] and not kinds)
        return ran.replace(kind="test" if is_test else next(iter(kinds), "build"))

    def _named_results(self) -> dict[str, str]:
        """The newest pass or failure of each named check on this code."""
        return {
            check.name: state
            for check in self.proof.checks
            for receipt in reversed(check.own)
            if check.name and self._is_current(receipt)
            if (state := proof.result(receipt)) in ("passed", "failed")
        }

    def decide(self, changed: list[str]) -> Decision:
        seen = [r for r in self.proof.receipts if r.at > self._began or self._is_current(r)]
        decision = turn_rule.decide(changed, True, [self._ran(r) for r in reversed(seen)])
        named = self._named_results()
        if self.proof.is_proved:
            return decision.replace(action=QUIET)
        if failed := [name for name, state in named.items() if state == "failed"]:
            return Decision(NOTICE, f"{', '.join(failed)}: failed on this tree", decision.path)
        if decision.action != NUDGE or not self.proof.required:
            return decision
        if len(named) == len(self.proof.required):
            return decision.replace(action=QUIET)
        causes = [f"{check.name}: {check.cause}" for check in self.proof.lacking]
        is_news = any(proof.result(r) in ("unknown", "none") and not r.data["name"] for r in seen)
        return decision.replace(cause="; ".join([decision.cause] * is_news + causes))

    def advice(self, builder: str) -> str:
        passes = (r for r in self.proof.receipts if proof.result(r) == "passed")
        real = (self._ran(r) for r in passes if not self._traits(r).get("checks_nothing"))
        last = next((ran.command for ran in real if ran.kind == "test"), "")
        hint = last and f" The last test that passed in this repository is `{one_line(last, 300)}`."
        if self.proof.required:
            return f"Run `{builder} prove`, or the tests that cover the change.{hint}"
        return (
            f"Run the tests that cover the change, and keep their summary in the output.{hint} "
            f"For a check of another kind, run `{builder} prove -- COMMAND`."
        )
