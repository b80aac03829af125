"""One sync, then the same deny and ask entries on each real harness."""

import json

import pytest

from builder_core.harness.runner import Shell
from support.machine import ROOT
from support.real import LATER, RUNNABLE, quick_or_slow

pytestmark = pytest.mark.harness
LIMITS = {
    "deny": {"commands": ["touch denied *"], "read": [".env"], "edit": ["/frozen"]},
    "ask": {"commands": ["touch asked *"]},
}


@quick_or_slow(RUNNABLE + LATER)
def test_each_entry_stops_its_call(real, name):
    harness = real(name, install=False)
    rig, root = harness.rig, harness.rig.project
    (root / "builder.json").write_text(json.dumps({"harnesses": RUNNABLE, "permissions": LIMITS}))
    (root / "opencode.json").write_text('{"permission": {"bash": {"ls *": "allow"}}}')
    (root / ".env").write_text("the-word-in-the-file")
    rig.link("builder", str(ROOT / "bin" / "builder"))
    rig.builder("sync")
    commands = ("X=1 touch denied", "cat .env", "echo x > frozen", "touch ok", "X=1 touch asked")
    told = harness.ask("Go.", [*map(Shell, commands), Shell("touch asked")])[-1].text
    assert {path.name for path in root.iterdir()} & {"denied", "frozen", "ok", "asked"} == {"ok"}
    assert "the-word-in-the-file" not in told
