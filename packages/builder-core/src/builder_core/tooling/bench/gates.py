"""What the git gates add to a commit."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator

from builder_core.basics import blocks, programs
from builder_core.tooling.bench.bench import Bench, Figure
from builder_core.tooling.verify.checks.expect import expect

_FILES = 1000
_LIMIT = 15
#: `builder team install` would give the gates this builder, and not the plugin copy under test.
_INSTALL = """import sys
sys.path.insert(0, sys.argv[1])
from builder_core.basics import repository
from builder_core.habits.gates import installation
installation.install(repository.find(sys.argv[2]))
"""
_EDIT = 'cd "$1" && seq -f "line %g of edit $$" 100 > src/0.txt && git add src/0.txt'


def measure(bench: Bench) -> Iterator[Figure]:
    rig = bench.rig
    # Its own repository, so that the other cases meet no gates.
    root = rig.root / "gated"
    git = ["/usr/bin/env", "git", "-C", str(root)]
    managed = ("AGENTS.md", "docs/AGENTS.md", "tools/config.toml")
    lock = {"format": 1, "files": {name: {"kind": "block"} for name in managed}}
    texts = {f"src/{number}.txt": f"{number}\n" for number in range(_FILES)}
    texts |= {name: blocks.put("", "A rule.\n" * 50, name.endswith(".md")) for name in managed}
    texts |= {".builder/sync.json": json.dumps(lock), "builder.json": '{"commits": "conventional"}'}
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    commit = [*git, "commit", "--quiet", "--allow-empty", "--message"]
    for words in ([*git, "init"], [*git, "add", "."], [*commit, "chore: start"]):
        rig.run(*words)

    def cost() -> float:
        edit = ["/bin/sh", "-c", _EDIT, "sh", str(root)]
        return bench.time([*commit, "fix: keep the last row"], reset=edit).bare_starts

    def is_refused(message: str) -> bool:
        return "builder: " in programs.run([*commit, message], env=rig.env).stderr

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
