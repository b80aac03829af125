"""The cost of `builder sync`, and of one hook of a team."""

from __future__ import annotations

import json
from collections.abc import Iterator

from builder_core.basics.surface import RUNNER
from builder_core.tooling.bench.bench import Bench, Figure
from builder_core.tooling.sync import sources

_EACH = 5


def _repository() -> dict[str, str]:
    """Each harness, with five servers, five hooks and five skills of three files."""
    server = {"command": "server", "env": {"TOKEN": "${TOKEN}"}}
    spec = {
        "harnesses": [name for name, s in sources.all_surfaces().items() if not s.experimental],
        "guidance": "guide.md",
        "skills": "team-skills",
        "mcp": {f"server{n}": server for n in range(_EACH)},
        "hooks": {f"hook{n}": {"on": "pre-tool", "run": "true"} for n in range(_EACH)},
    }
    prose = "A line of guidance, as long as most of them are.\n" * 50
    skills = (f"team-skills/s{n}/{name}.md" for n in range(_EACH) for name in ("SKILL", "a", "b"))
    texts = dict.fromkeys(["guide.md", sources.AGENTS, *skills], prose)
    return {**texts, "builder.json": json.dumps(spec)}


def measure(bench: Bench) -> Iterator[Figure]:
    rig = bench.rig
    for name, text in _repository().items():
        (rig.project / name).parent.mkdir(parents=True, exist_ok=True)
        (rig.project / name).write_text(text, "utf-8")
    sync, rounds = rig.builder_command("sync"), min(bench.rounds, 15)
    timings = {
        "sync, all files new": bench.time(sync, rounds=rounds, reset=[*sync, "--remove"]),
        "sync --check": bench.time([*sync, "--check"], rounds=rounds),
    }
    for name, timing in timings.items():
        yield Figure(name, timing.bare_starts, "bare starts", 30)
        yield Figure(f"{name}, memory", timing.megabytes, "MB", 60)
    rig.link("builder", bench.launcher)
    hook = [str(rig.project / RUNNER), bench.adapter.NAME, "pre-tool", "hook0", "--run=true"]
    timing = bench.time(hook, json.dumps({"session_id": "bench", **bench.shell("ls")}))
    yield Figure("a team's hook, with an empty script", timing.bare_starts, "bare starts")
