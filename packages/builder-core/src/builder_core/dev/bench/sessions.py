"""The cost of `builder sessions` on many logs, beside a program that reads the same logs."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from functools import cache, partial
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


def _time_builder(
    bench: Bench, spent: Tokens, rounds: int, beside: list[str] | None = None
) -> _Timings:
    os.sync()  # or the first case would pay for the write of the logs
    time = partial(bench.time, rounds=rounds, beside=beside)
    kept = bench.rig.home / ".cache" / "builder"
    listing = [bench.launcher, "sessions", "list", "--json"]
    finding = [bench.launcher, "sessions", "search", _samples().COMMON_WORD]
    first = time(listing, reset=["rm", "-f", str(kept / "sessions.db")])
    counts = [Tokens(**item["tokens"]) for item in json.loads(bench.rig.run(*listing))]
    expect(Tokens(*map(sum, zip(*counts))) == spent, "builder's token totals are wrong.")
    repeat = time(listing)
    indexing = bench.time(finding, rounds=1, warm_up=0)
    expect(json.loads(bench.rig.run(*finding, "--json")), "The search found nothing.")
    return _Timings(first, repeat, indexing, time(finding))


def measure(bench: Bench) -> Iterator[Figure]:
    samples, program, rounds = _samples(), peer(), min(bench.rounds, 9)
    spent = samples.write_logs(bench.rig.home, bench.rig.project, _MEGABYTES)
    command = None if isinstance(program, BuilderError) else [program, *samples.PEER_ARGUMENTS]
    own = _time_builder(bench, spent, rounds, command)
    cases = [
        ("first list", own.first, 1.5),
        ("repeat list", own.repeat, 0.2),
        ("search", own.search, 0.2),
    ]
    for name, timing, _ in cases:
        yield Figure(f"sessions, {name}", timing.seconds, "s")
    yield Figure("sessions, first search", own.indexing.seconds, "s")
    yield Figure("sessions, memory", own.megabytes, "MB", _MEMORY_LIMIT)
    if command is None:
        yield Figure(f"sessions beside {samples.PEER}", None, str(program))
        return
    counted = samples.peer_tokens(bench.rig.run(*command))
    expect(counted == spent, f"{samples.PEER} counts {counted}, and builder counts {spent}.")
    other = bench.time(command, rounds=rounds)
    yield Figure(samples.PEER, other.seconds, "s")
    yield Figure(f"{samples.PEER}, memory", other.megabytes, "MB")
    for name, timing, limit in cases:
        yield Figure(f"sessions, {name} / {samples.PEER}", timing.bare_starts, "times", limit)


def measure_large(bench: Bench) -> Iterator[Figure]:
    """Ten times the logs. This needs about 4 GB of disk."""
    home, timings = bench.rig.home, []
    for megabytes in (_MEGABYTES, _LARGE_MEGABYTES):
        shutil.rmtree(home)
        home.mkdir()
        spent = _samples().write_logs(home, bench.rig.project, megabytes)
        timings.append(_time_builder(bench, spent, 1))
    small, large = timings
    limit = 1.5 * _LARGE_MEGABYTES / _MEGABYTES
    names = ("first list", "repeat list", "first search", "search")
    for name, before, after in zip(names, small, large):
        yield Figure(f"2 GB, {name}", after.seconds, "s")
        yield Figure(f"2 GB / 200 MB, {name}", after.seconds / before.seconds, "times", limit)
    yield Figure("200 MB, memory", small.megabytes, "MB", _MEMORY_LIMIT)
    yield Figure("2 GB, memory", large.megabytes, "MB", _MEMORY_LIMIT)
