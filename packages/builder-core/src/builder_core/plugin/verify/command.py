"""`builder verify`"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from builder_core.commands import output
from builder_core.dev import checkout
from builder_core.dev.evals import documents, fixtures, support
from builder_core.dev.evals.results import Wiring, today, wiring_path
from builder_core.errors import BuilderError
from builder_core.harness import registry, runner
from builder_core.harness.contract import Adapter
from builder_core.plugin.verify import binaries, suite
from builder_core.text import table


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_harnesses(parser, "all")
    parser.add_argument(
        "--fetch", action="store_true", help="take a pinned harness from npm if none is installed"
    )
    parser.add_argument(
        "--record", action="store_true", help="in a checkout of builder: update the support table"
    )
    output.add_json(parser)


def _peer(adapter: Adapter, fetch: bool) -> list[tuple[Adapter, str]]:
    others = (other for other in registry.adapters() if other is not adapter)
    pairs = ((other, binaries.locate(other, fetch)) for other in others)
    return next(([(other, program)] for other, program in pairs if program), [])


def _verify(adapter: Adapter, fetch: bool, on_progress: Callable[[], None]) -> suite.Result:
    if runner.find(adapter.NAME) is None:
        cause = "It cannot use a scripted model. Only its documented contract is tested."
        return suite.Result(adapter.NAME, "not run", cause=cause)
    try:
        program = binaries.locate(adapter, fetch)
        if program:
            return suite.run([(adapter, program), *_peer(adapter, fetch)], on_progress)
    except BuilderError as error:
        return suite.Result(adapter.NAME, "failed", cause=str(error))
    cause = f"`{adapter.PROGRAMS[0]}` is not on PATH. Install it, or add --fetch."
    return suite.Result(adapter.NAME, "not run", cause=cause)


def _print(results: list[suite.Result]) -> None:
    words = {True: "pass", False: "FAIL", None: "not run"}
    cells = [{o.check: words[o.passed] for o in r.checks} for r in results]
    table.show(
        ["Check", *(f"{r.harness}\n{r.version or ''}" for r in results)],
        [
            [name, *(c.get(name, "not run") for c in cells)]
            for name in map(suite.title, suite.CHECKS)
        ],
    )
    for result in results:
        if result.cause:
            print(f"{result.harness}: {result.result}. {result.cause}")
        for outcome in result.checks:
            if not outcome.passed:
                print(f"{result.harness}: {outcome.check}: {outcome.cause}")


def _record(root: Path, results: list[suite.Result]) -> None:
    """A harness that never started keeps its earlier record."""
    for result in results:
        if result.version:
            passed = [outcome.check for outcome in result.checks if outcome.passed]
            wiring = Wiring(
                harness=result.harness,
                version=result.version,
                date=today(),
                passed=len(passed),
                total=len(suite.CHECKS),
                not_passed=[name for name in map(suite.title, suite.CHECKS) if name not in passed],
            )
            documents.write(wiring_path(root / fixtures.FOLDER, result.harness), wiring)
    support.write(root)


def run(options: argparse.Namespace) -> int:
    root = checkout.working_copy() if options.record else None
    chosen = registry.select(options.harnesses) or registry.adapters()
    console = Console(stderr=True)
    progress = Progress(console=console, transient=True, disable=not console.is_terminal)
    runnable = sum(1 for adapter in chosen if runner.find(adapter.NAME))
    task = progress.add_task("Running the harnesses", total=runnable * len(suite.CHECKS))
    with progress, ThreadPoolExecutor() as pool:
        results = list(
            pool.map(lambda a: _verify(a, options.fetch, lambda: progress.advance(task)), chosen)
        )
    if options.json:
        output.print_json([asdict(result) for result in results])
    else:
        _print(results)
    if root:
        _record(root, results)
    # A run in which nothing ran proves nothing.
    states = {result.result for result in results}
    return 0 if "passed" in states and "failed" not in states else 1
