"""The cost of `builder sessions` on many logs, beside a program that reads the same logs."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from builder_core.dev.bench.bench import Bench, Figure, Timing
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.contract import Samples
from builder_core.harness.transcripts import Tokens
from builder_core.plugin.verify import binaries
from builder_core.plugin.verify.expect import expect

_MEGABYTES, _LARGE_MEGABYTES = 200, 2000
_MEMORY_LIMIT = 60
_NAMES = ("first list", "repeat list", "first search", "search")
#: For each of those, as a multiple of the peer's time.
_LIMITS = (1.2, 0.15, 4, 0.2)


class _Timings(NamedTuple):
    first: Timing
    repeat: Timing
    indexing: Timing
    search: Timing

    @property
    def megabytes(self) -> float:
        return max(timing.megabytes for timing in self)


def _samples() -> Samples:
    for found in registry.every(registry.samples).values():
        return found
    raise BuilderError("No adapter has sample logs.", "Install all of builder's packages.")


@cache
def peer() -> str | BuilderError:
    """The path of the peer, or why there is none."""
    samples = _samples()
    try:
        return binaries.fetch_package(samples.PEER_PACKAGE, samples.PEER, samples.PEER)
    except BuilderError as error:
        return error


def _totals(bench: Bench) -> Tokens:
    listed = json.loads(bench.rig.run(bench.launcher, "sessions", "list", "--json"))
    return Tokens(*map(sum, zip(*(Tokens(**(item["tokens"] or {})) for item in listed))))


def _time_builder(
    bench: Bench, spent: Tokens | None, rounds: int, beside: list[str] | None = None
) -> _Timings:
    """`spent` is None for real logs."""
    os.sync()  # or the first case would pay for the write of the logs
    time = partial(bench.time, rounds=rounds, beside=beside)
    kept = bench.rig.home / ".cache" / "builder"
    forget = ["rm", "-f", str(kept / "sessions.db"), str(kept / "search.db")]
    listing = [bench.launcher, "sessions", "list", "--json"]
    finding = [bench.launcher, "sessions", "search", _samples().RARE_WORD]
    timings = _Timings(
        time(listing, reset=forget), time(listing), time(finding, reset=forget), time(finding)
    )
    if spent:
        expect(_totals(bench) == spent, "builder's token totals are wrong.")
        expect(json.loads(bench.rig.run(*finding, "--json")), "The search found nothing.")
    return timings


def _link_logs(bench: Bench, home: str) -> None:
    """Only the logs are linked, so that the indexes go to the throwaway home."""
    folder = _samples().LOG_FOLDER
    source, link = Path(home, folder).resolve(), bench.rig.home / folder
    if not source.is_dir():
        fix = f"Give --logs a home that holds {folder}."
        raise BuilderError(f"{source} is not a folder.", fix, wrong_call=True)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(source)


def measure(bench: Bench, logs: str | None = None) -> Iterator[Figure]:
    samples, program, rounds, spent = _samples(), peer(), min(bench.rounds, 9), None
    if logs is None:
        spent = samples.write_logs(bench.rig.home, bench.rig.project, _MEGABYTES)
    else:
        _link_logs(bench, logs)
    command = None if isinstance(program, BuilderError) else [program, *samples.PEER_ARGUMENTS]
    own = _time_builder(bench, spent, rounds, command)
    cases = list(zip(_NAMES, own, _LIMITS))
    for name, timing, _ in cases:
        yield Figure(f"sessions, {name}", timing.seconds, "s")
    yield Figure("sessions, memory", own.megabytes, "MB", _MEMORY_LIMIT)
    if command is None:
        yield Figure(f"sessions beside {samples.PEER}", None, str(program))
        return
    counted, totals = samples.peer_tokens(bench.rig.run(*command)), _totals(bench)
    if spent:  # real logs can grow between the two runs
        expect(counted == spent, f"{samples.PEER} counts {counted}, and builder counts {spent}.")
    other = bench.time(command, rounds=rounds)
    yield Figure(samples.PEER, other.seconds, "s")
    yield Figure(f"{samples.PEER}, memory", other.megabytes, "MB")
    yield Figure(f"sessions, tokens less {samples.PEER}'s", sum(totals) - sum(counted), "tokens")
    for name, timing, limit in cases:
        yield Figure(f"sessions, {name} / {samples.PEER}", timing.bare_starts, "times", limit)


def measure_large(bench: Bench) -> Iterator[Figure]:
    """Ten times the logs. This needs about 2 GB of disk."""
    home, timings = bench.rig.home, []
    for megabytes in (_MEGABYTES, _LARGE_MEGABYTES):
        shutil.rmtree(home)
        home.mkdir()
        spent = _samples().write_logs(home, bench.rig.project, megabytes)
        timings.append(_time_builder(bench, spent, 1))
    small, large = timings
    limit = 1.5 * _LARGE_MEGABYTES / _MEGABYTES
    for name, before, after in zip(_NAMES, small, large):
        yield Figure(f"2 GB, {name}", after.seconds, "s")
        yield Figure(f"2 GB / 200 MB, {name}", after.seconds / before.seconds, "times", limit)
    yield Figure("200 MB, memory", small.megabytes, "MB", _MEMORY_LIMIT)
    yield Figure("2 GB, memory", large.megabytes, "MB", _MEMORY_LIMIT)
