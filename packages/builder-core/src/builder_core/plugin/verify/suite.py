"""Run every check on one harness."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from builder_core.errors import BuilderError
from builder_core.harness.contract import Adapter
from builder_core.plugin.verify import checks, rig

Check = Callable[[rig.Harness], None]
CHECKS: tuple[Check, ...] = checks.CHECKS


@dataclass
class Outcome:
    check: str
    #: None if the check did not run.
    passed: bool | None
    cause: str | None = None


@dataclass
class Result:
    harness: str
    #: "passed", "failed" or "not run"
    result: str
    version: str | None = None
    cause: str | None = None
    checks: list[Outcome] = field(default_factory=list)


def title(check: Check) -> str:
    return check.__doc__ or check.__name__


def _outcome(check: Check, harness: rig.Harness) -> Outcome:
    try:
        check(harness)
    except rig.NoPeerError:
        return Outcome(
            title(check), None, "It needs a second harness. Install one, or add --fetch."
        )
    except BuilderError as error:
        return Outcome(title(check), False, str(error))
    return Outcome(title(check), True)


def run(found: list[tuple[Adapter, str]], on_progress: Callable[[], None]) -> Result:
    """`found` is the harness under test with its program, then its peer if there is one."""
    adapter = found[0][0]
    result = Result(adapter.NAME, "failed")
    try:
        with rig.throwaway() as place:
            harness, *_ = [place.add(*pair) for pair in found]
            result.version = harness.version()
            place.builder("install", *(adapter.NAME for adapter, _ in found))
            for check in CHECKS:
                result.checks.append(_outcome(check, harness))
                on_progress()
    except BuilderError as error:
        result.cause = str(error)
    else:
        result.result = "failed" if False in (o.passed for o in result.checks) else "passed"
    return result
