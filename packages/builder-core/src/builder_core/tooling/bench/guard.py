"""The cost of the hooks around a tool call."""

from __future__ import annotations

from collections.abc import Iterator

from builder_core.tooling.bench.bench import Bench, Figure
from builder_core.tooling.verify.checks.expect import expect
from builder_core.tooling.verify.remote import Remote

_HARMLESS = {
    "ls": "ls -la",
    "git status": "git status --short && git diff --stat | tail -n 3",
    "a commit": "git add -A && git commit -m \"$(cat <<'EOF'\nfix: keep the last row\nEOF\n)\"",
    "a test run": "cd . && uv run pytest -q tests/ 2>&1 | tail -n 20",
    "four tool families": "gh pr view 7; curl -s localhost:3000; npm test; kubectl get pods",
}


def measure(bench: Bench) -> Iterator[Figure]:
    Remote(bench.rig)
    for name, command in _HARMLESS.items():
        expect(not bench.answer("pre-tool", **bench.shell(command)), f"{name} was held.")
        timing = bench.time_hook("pre-tool", None, None, **bench.shell(command))
        yield Figure(f"pre-tool, {name}", timing.bare_starts, "bare starts", 3)
    timing = bench.time_hook("post-tool", None, None, **bench.shell("ls -la"))
    yield Figure("post-tool, ls", timing.bare_starts, "bare starts", 3)
    push = bench.shell("git push origin main")
    expect("builder holds" in bench.answer("pre-tool", **push), "The push was not held.")
    yield Figure(
        "pre-tool, a held push",
        bench.time_hook("pre-tool", None, None, **push).bare_starts,
        "bare starts",
    )
