"""`builder verify --record`: keep the results in a checkout, and update its support table."""

from __future__ import annotations

import argparse
from pathlib import Path

from builder_core.dev.evals import documents, fixtures, support
from builder_core.dev.evals.results import Wiring, today, wiring_path
from builder_core.plugin.verify import command, suite


def record(root: Path, options: argparse.Namespace) -> int:
    results = command.verify(options)
    for result in results:
        if result.version:  # a harness that never started keeps its earlier record
            passed = [outcome.check for outcome in result.checks if outcome.passed]
            wiring = Wiring(
                harness=result.harness,
                version=result.version,
                date=today(),
                passed=len(passed),
                total=len(suite.CHECKS),
                not_passed=[name for name in map(suite.title, suite.CHECKS) if name not in passed],
            )
            major = result.version.partition(".")[0]
            major = major if major in support.later_majors(result.harness) else ""
            documents.write(wiring_path(root / fixtures.FOLDER, result.harness, major), wiring)
    support.write(root)
    return command.exit_code(results)
