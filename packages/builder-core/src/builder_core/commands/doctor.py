"""`builder doctor`"""

from __future__ import annotations

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from builder_core import __version__
from builder_core.basics import registry, sandbox
from builder_core.basics.errors import BuilderError
from builder_core.commands import checkup, harnesses, off, output
from builder_core.habits import switch


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_harnesses(parser, "all")
    output.add_json(parser)


def _print_problems(problems: list[dict[str, str]], indent: str) -> None:
    for problem in problems:
        print(f"{indent}problem: {problem['cause']}\n{indent}    fix: {problem['fix']}")


def _print(report: dict[str, Any]) -> None:
    if not report["found"] and not report["installed"]:
        print(f"{report['title']}: not found")
    else:
        version = report["version"] or ("version unknown" if report["found"] else "not on PATH")
        state = {True: "installed", None: "unknown"}.get(
            report["installed"], f"not installed; run `builder install {report['harness']}`"
        )
        print(f"{report['title']} ({version}): {state}")
    if report["installed"]:
        print(f"  last hook: {report['last_hook'] or 'none yet; start an agent session'}")
    if report["trusted"] is not None:
        print(f"  hooks trusted: {'yes' if report['trusted'] else 'no'}")
    for clash in report["skill_collisions"]:
        print(f"  skill with the same name: {clash['path']}")
    _print_problems(report["problems"], "  ")


def run(options: argparse.Namespace) -> int:
    if sandbox.is_inside():
        raise BuilderError(
            "A sandbox hides what `builder doctor` must check.", "Run it in your own terminal."
        )
    chosen = registry.select(options.harnesses) or registry.adapters()
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(checkup.of_harness, chosen))
    problems = checkup.of_state()
    if all(report["installed"] is False for report in reports):
        fix = "Run `builder install`." if harnesses.found() else harnesses.none_found().fix
        problems.append({"cause": "builder is not installed on these harnesses.", "fix": fix})
    off_scope = switch.off_scope(os.getcwd())
    if options.json:
        output.print_json(
            {"version": __version__, "off": off_scope, "harnesses": reports, "problems": problems}
        )
    else:
        print(f"builder {__version__}" + (f"\n{off.describe(off_scope)}" if off_scope else ""))
        for report in reports:
            _print(report)
        _print_problems(problems, "")
    return 1 if problems or any(report["problems"] for report in reports) else 0
