"""`builder verify`"""

from __future__ import annotations

import argparse
import sys
import textwrap
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from itertools import count

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.contract import Adapter
from builder_core.plugin import install  # noqa: F401  a copy that cannot install fails here, at once
from builder_core.plugin.verify import binaries, suite
from builder_core.text import table

_TITLE_WIDTH = 42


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
    runner = registry.runner(adapter.NAME)
    if runner is None:
        cause = "It cannot use a scripted model. Only its documented contract is tested."
        return suite.Result(adapter.NAME, "not run", cause=cause)
    try:
        if fault := binaries.old_node(adapter, runner):
            return suite.Result(adapter.NAME, "not run", cause=str(fault))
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
    rows = [["Version", *(result.version or "" for result in results)]]
    for name in map(suite.title, suite.CHECKS):
        first, *rest = textwrap.wrap(name, _TITLE_WIDTH, subsequent_indent="  ")
        rows += [[first, *(c.get(name, "not run") for c in cells)], *([line] for line in rest)]
    table.show(["Check", *(result.harness for result in results)], rows)
    for result in results:
        if result.cause:
            print(f"{result.harness}: {result.result}. {result.cause}")
        for outcome in result.checks:
            if not outcome.passed:
                print(f"{result.harness}: {outcome.check}: {outcome.cause}")


def verify(options: argparse.Namespace) -> list[suite.Result]:
    """Run the checks, and print their results."""
    chosen = registry.select(options.harnesses) or registry.adapters()
    total, done = sum(len(suite.CHECKS) for a in chosen if registry.runner(a.NAME)), count(1)

    def progress(line: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)

    def advance() -> None:
        progress(f"Running the harnesses: {next(done)} of {total} checks")

    progress("Running the harnesses. ")
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda adapter: _verify(adapter, options.fetch, advance), chosen))
    progress("")
    if options.json:
        output.print_json([asdict(result) for result in results])
    else:
        _print(results)
    return results


def exit_code(results: list[suite.Result]) -> int:
    """A run in which nothing ran proves nothing."""
    states = {result.result for result in results}
    return 0 if "passed" in states and "failed" not in states else 1


def run(options: argparse.Namespace) -> int:
    """With --record, cli.py calls dev/evals/wiring.py in place of this."""
    return exit_code(verify(options))
