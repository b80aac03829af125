"""The cost of `ticket check` on a long branch."""

from __future__ import annotations

from collections.abc import Iterator

from builder_core.basics import programs
from builder_core.tooling.bench.bench import Bench, Figure

_COMMITS = 1000
_PROSE = "A body of the usual length says why the change was made, and what it leaves out.\n" * 3


def _commit(number: int, message: str, change: str = "") -> str:
    """One commit in the format of `git fast-import`."""
    return (
        f"commit refs/heads/work\ncommitter b <b@example.invalid> {1_700_000_000 + number} +0000\n"
        f"data {len(message)}\n{message}\n{change}\n"
    )


def _stream() -> Iterator[str]:
    """All but the last commit. Each tenth one is a marker, and so is the newest."""
    yield "reset refs/heads/work\nfrom refs/heads/main\n\n"
    yield _commit(0, "chore: configure", "M 644 inline builder.json\ndata 3\n{}\n")
    for number in range(1, _COMMITS):
        if number % 10 == 9:
            yield _commit(number, "simplify(increment): tidy\n\nPass: simplify\n")
        else:
            change = f"M 644 inline src/file{number % 100}.py\ndata 5\n{number:04}\n"
            yield _commit(number, f"feat: add part {number}\n\n{_PROSE}", change)


def measure(bench: Bench) -> Iterator[Figure]:
    rig = bench.rig
    load = ["git", "fast-import", "--quiet"]
    programs.output(load, stdin="".join(_stream()), env=rig.env, cwd=str(rig.project))
    rig.run("git", "switch", "--quiet", "work")
    base, head = rig.run("git", "rev-parse", f"HEAD~{_COMMITS - 1}", "HEAD").split()
    fields = f"Range: {base}..{head}\nReviewed: {head}\nVendor: other\nPass: 1\nTests: RAN"
    rig.run("git", "commit", "--allow-empty", "-m", "arm(ticket): review", "-m", fields)
    kinds = ["--marker", "simplify", "--marker", "arm"]
    timing = bench.time([bench.launcher, "ticket", "check", base, "HEAD", *kinds])
    yield Figure(f"ticket check, {_COMMITS:,} commits", timing.bare_starts, "bare starts", 10)
