"""One sync, then the same team hook, MCP server, guidance and skill on each real harness."""

import json

import pytest

from builder_core.harness.runner import Shell
from builder_core.plugin.verify import chat_server
from support.machine import ROOT, facts
from support.real import LATER, RUNNABLE
from support.syncing import SOURCES, SPEC

pytestmark = pytest.mark.harness


@pytest.mark.parametrize("name", RUNNABLE + LATER)
def test_one_sync_serves_a_real_harness_from_a_subfolder(real, name):
    harness = real(name, install=False)
    rig, root = harness.rig, harness.rig.project
    start = f"printenv DB_TOKEN > {rig.root}/token; exec python3 {chat_server.__file__} /dev/null"
    server = {"command": "sh", "args": ["-c", start], "env": {"DB_TOKEN": "${DB_TOKEN}"}}
    spec = {**SPEC, "harnesses": RUNNABLE, "mcp": {"db": server}, "reminder": "Mind the gap."}
    # A harness that reads this source gets no copy.
    spec["skills"] = [spec["skills"], ".claude/skills"]
    kept = {".claude/skills/tidyup/SKILL.md": "---\nname: tidyup\ndescription: Sweep.\n---\nGo.\n"}
    for path, text in {**SOURCES, **kept, "builder.json": json.dumps(spec)}.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    (root / "scripts/guard.sh").chmod(0o755)
    rig.link("builder", str(ROOT / "bin" / "builder"))
    rig.builder("sync")
    rig.env["DB_TOKEN"] = "from-the-shell"
    calls = [Shell("cd docs"), *(Shell(f"touch {root}/{file}") for file in ("deploy-prod", "ok"))]
    told = harness.ask("Go.", calls)[-1].text
    for words in ("Production is off limits", "whole cents", "Mind the gap.", "shipit", "tidyup"):
        assert words in told
    assert (root / "ok").exists() and not (root / "deploy-prod").exists()
    assert len((rig.home / "payloads").read_text().splitlines()) == len(calls)
    assert (rig.root / "token").read_text() == "from-the-shell\n"
    rig.builder("sync", "--check")

    if not facts(harness.adapter.NAME).get(
        "hooks_need_the_root"
    ):  # from a subfolder, such a one reads none
        rig.project = root / "docs"
        assert "Production is off limits" in harness.ask("Go.", calls[1:2])[-1].text
