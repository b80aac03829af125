"""The README's support table, from the result files and the adapters on the import path."""

from __future__ import annotations

import re
from pathlib import Path

from builder_core.dev.evals import fixtures, results
from builder_core.errors import BuilderError
from builder_core.harness import headless, registry
from builder_core.system import files

README = "README.md"
_START = "<!-- support table: `builder dev generate` writes it -->"
_END = "<!-- end of support table -->"
_SECTION = re.compile(rf"{re.escape(_START)}(\r?\n).*?{re.escape(_END)}", re.S)
_HEAD = ("Harness", "Status", "Wiring (`verify`)", "Behaviour (evals)", "Reason")
_NOT_RUN = "not run"


def later_majors(harness: str) -> tuple[str, ...]:
    return getattr(registry.runner(harness), "LATER_MAJORS", ())


def _wiring(folder: Path, harness: str) -> tuple[str, str]:
    """The cell, and what keeps the harness from support."""
    stored = (results.wiring(folder, harness, major) for major in ("", *later_majors(harness)))
    runs = [found for found in stored if found]
    if not runs:
        can_run = registry.has_part(harness, "runner")
        never = "`verify` cannot drive it, so the adapter has not run on the real binary."
        return _NOT_RUN, "No run of `verify` is recorded." if can_run else never
    cell = "; ".join(f"{r.passed} of {r.total} checks on {r.version}, {r.date}" for r in runs)
    is_whole = all(run.passed == run.total > 0 for run in runs)
    return cell, "" if is_whole else "Not every wiring check passed."


def _behaviour(folder: Path, harness: str, current: list[fixtures.Fixture]) -> tuple[str, str]:
    stored = results.behaviour(folder, harness)
    if not stored.fixtures:
        can_run = headless.has(harness)
        never = "The adapter cannot run evals."
        return _NOT_RUN, "No real model has run the evals." if can_run else never
    valid = {(fixture.name, fixture.digest) for fixture in current}
    entries = [entry for entry in stored.fixtures if (entry.fixture, entry.digest) in valid]
    if not entries:
        return "out of date", "Each fixture has changed since its run."
    met, total = sum(entry.met for entry in entries), sum(len(f.bullets) for f in current)
    model, version = (
        results.distinct(part for entry in entries for part in getattr(entry, key).split(", "))
        for key in ("model", "version")
    )
    date = min(entry.date for entry in entries)
    cell = f"{met} of {total} bullets with {model} on {version}, {date}"
    baseline = [entry for entry in stored.baseline if (entry.fixture, entry.digest) in valid]
    if len(baseline) == len(current):
        models = results.distinct(entry.model for entry in baseline)
        cell += f". Without builder: {sum(entry.met for entry in baseline)} with {models}"
    graded = {entry.fixture for entry in entries}
    gaps = {
        "Unmet bullets": [entry.fixture for entry in entries if entry.met < entry.total],
        "No current result": [fixture.name for fixture in current if fixture.name not in graded],
    }
    return cell, " ".join(f"{gap}: {', '.join(names)}." for gap, names in gaps.items() if names)


def _row(folder: Path, harness: str, current: list[fixtures.Fixture]) -> tuple[str, ...]:
    title = registry.adapter(harness).TITLE
    if not registry.has_plugin(harness):
        reason = "Project files only. It gets no plugin, so there is nothing to run."
        return title, "experimental", _NOT_RUN, _NOT_RUN, reason
    cells, gaps = zip(_wiring(folder, harness), _behaviour(folder, harness, current))
    reason = " ".join(filter(None, gaps))
    return (title, "experimental" if reason else "supported", *cells, reason)


def table(folder: Path) -> list[str]:
    current = [fixtures.Fixture(folder / name) for name in fixtures.names(folder)]
    rows = [_HEAD, *(_row(folder, harness, current) for harness in registry.names())]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows)
    head, *body = (f"| {' | '.join(row)} |" for row in cells)
    return [head, "|---" * len(_HEAD) + "|", *body]


def _wanted(root: Path) -> str | None:
    """The README with the right table, if it differs. A folder with no fixtures claims nothing."""
    path, folder = root / README, root / fixtures.FOLDER
    if not folder.is_dir():
        return None
    text = path.read_bytes().decode("utf-8", "surrogateescape") if path.is_file() else ""
    found = _SECTION.search(text)
    if not found:
        raise BuilderError(
            f"{README} has no place for the support table.",
            f"Add the line {_START} and below it {_END}, then run `builder dev generate`.",
        )
    section = found[1].join([_START, "", *table(folder), "", _END])
    return None if section == found[0] else text[: found.start()] + section + text[found.end() :]


def differs(root: Path) -> bool:
    return _wanted(root) is not None


def write(root: Path) -> bool:
    """Whether the README changed."""
    text = _wanted(root)
    if text is not None:
        files.write(str(root / README), text, 0o644)
    return text is not None
