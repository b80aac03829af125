"""The cost of what works on a repository: `ticket check`, `sync`, a team's hook and the gates."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator

from builder_core.dev.bench.bench import Bench, Figure, write_all
from builder_core.harness.surface import RUNNER
from builder_core.plugin.verify.expect import expect
from builder_core.sync import sources
from builder_core.system import process
from builder_core.text import blocks

_COMMITS = 1000
_PROSE = "A body of the usual length says why the change was made, and what it leaves out.\n" * 3


def imported_commit(number: int, message: str, change: str = "") -> str:
    """One commit in the format of `git fast-import`."""
    return (
        f"commit refs/heads/work\ncommitter b <b@example.invalid> {1_700_000_000 + number} +0000\n"
        f"data {len(message)}\n{message}\n{change}\n"
    )


def _stream() -> Iterator[str]:
    """All but the last commit. Each tenth one is a marker, and so is the newest."""
    yield "reset refs/heads/work\nfrom refs/heads/main\n\n"
    yield imported_commit(0, "chore: configure", "M 644 inline builder.json\ndata 3\n{}\n")
    for number in range(1, _COMMITS):
        if number % 10 == 9:
            yield imported_commit(number, "simplify(increment): tidy\n\nPass: simplify\n")
        else:
            change = f"M 644 inline src/file{number % 100}.py\ndata 5\n{number:04}\n"
            yield imported_commit(number, f"feat: add part {number}\n\n{_PROSE}", change)


def measure_tickets(bench: Bench) -> Iterator[Figure]:
    rig = bench.rig
    load = ["git", "fast-import", "--quiet"]
    process.output(load, stdin="".join(_stream()), env=rig.env, cwd=str(rig.project))
    rig.run("git", "switch", "--quiet", "work")
    base, head = rig.run("git", "rev-parse", f"HEAD~{_COMMITS - 1}", "HEAD").split()
    fields = f"Range: {base}..{head}\nReviewed: {head}\nVendor: other\nPass: 1\nTests: RAN"
    rig.run("git", "commit", "--allow-empty", "-m", "arm(ticket): review", "-m", fields)
    kinds = ["--marker", "simplify", "--marker", "arm"]
    timing = bench.time([bench.launcher, "ticket", "check", base, "HEAD", *kinds])
    yield Figure(f"ticket check, {_COMMITS:,} commits", timing.bare_starts, "bare starts", 10)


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


def measure_sync(bench: Bench) -> Iterator[Figure]:
    rig = bench.rig
    write_all(rig.project, _repository())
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


_FILES = 1000
_LIMIT = 15
#: `builder team install` would give the gates this builder, and not the plugin copy under test.
_INSTALL = """import sys
sys.path.insert(0, sys.argv[1])
from builder_core.system import repository
from builder_core.gates import installation
installation.install(repository.find(sys.argv[2]))
"""
_EDIT = 'cd "$1" && seq -f "line %g of edit $$" 100 > src/0.txt && git add src/0.txt'


def measure_gates(bench: Bench) -> Iterator[Figure]:
    rig = bench.rig
    # Its own repository, so that the other cases meet no gates.
    root = rig.root / "gated"
    git = ["/usr/bin/env", "git", "-C", str(root)]
    managed = ("AGENTS.md", "docs/AGENTS.md", "tools/config.toml")
    lock = {"format": 1, "files": {name: {"kind": "block"} for name in managed}}
    texts = {f"src/{number}.txt": f"{number}\n" for number in range(_FILES)}
    texts |= {name: blocks.put("", "A rule.\n" * 50, name.endswith(".md")) for name in managed}
    texts |= {".builder/sync.json": json.dumps(lock), "builder.json": '{"commits": "conventional"}'}
    write_all(root, texts)
    commit = [*git, "commit", "--quiet", "--allow-empty", "--message"]
    for words in ([*git, "init"], [*git, "add", "."], [*commit, "chore: start"]):
        rig.run(*words)

    def cost() -> float:
        edit = ["/bin/sh", "-c", _EDIT, "sh", str(root)]
        return bench.time([*commit, "fix: keep the last row"], reset=edit).bare_starts

    def is_refused(message: str) -> bool:
        return "builder: " in process.run([*commit, message], env=rig.env).err

    plain = cost()
    source = rig.root / "plugin" / "packages" / "builder-core" / "src"
    rig.run(sys.executable, "-c", _INSTALL, str(source), str(root))
    expect(is_refused("wip"), "The gate passed a wrong subject.")
    yield Figure("gates, added to a commit", cost() - plain, "bare starts", _LIMIT)

    deny_list = rig.root / "deny-list.txt"
    deny_list.write_text("".join(f"codename{number}\n" for number in range(100)), "utf-8")
    rig.env["BUILDER_DENY_LIST"] = str(deny_list)
    expect(is_refused("fix: ship codename7"), "The gate passed a listed word.")
    added = cost() - plain
    del rig.env["BUILDER_DENY_LIST"]
    yield Figure("gates, added to a commit, with a deny-list", added, "bare starts", _LIMIT)
