"""A setup that was kept by hand for Claude Code, taken over, on each real harness."""

import json

import pytest

from builder_core.harness import registry
from builder_core.harness.runner import Call, Shell
from support.machine import ROOT, facts, filled
from support.real import RUNNABLE, quick_or_slow

pytestmark = pytest.mark.harness
GUARD = """import json, os, sys
call = json.load(sys.stdin)
with open(os.path.expanduser("~/runs"), "a") as runs:
    print(call["tool_name"], call["tool_input"]["command"], file=runs)
if "deploy-prod" in call["tool_input"]["command"]:
    said = {"permissionDecision": "deny", "permissionDecisionReason": "Production is off limits."}
    print(json.dumps({"hookSpecificOutput": {"hookEventName": call["hook_event_name"], **said}}))
"""
HANDLER = {"type": "command", "command": 'python3 "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.py'}
SETTINGS = {
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [HANDLER]}]},
    "permissions": {"deny": ["Bash(touch denied:*)"]},
}
BY_HAND = {
    "settings.json": json.dumps(SETTINGS),
    "hooks/guard.py": GUARD,
    "agents/audit.md": "---\nname: audit\ndescription: Counts the rounding faults.\n---\nCount.\n",
}


@quick_or_slow()
def test_a_guard_and_a_deny_entry_stop_their_calls_and_a_subagent_is_offered(real, name):
    harness = real(name, install=False)
    rig, root = harness.rig, harness.rig.project
    for path, text in BY_HAND.items():
        (root / ".claude" / path).parent.mkdir(parents=True, exist_ok=True)
        (root / ".claude" / path).write_text(text)
    rig.link("builder", str(ROOT / "bin" / "builder"))
    rig.builder("init", "--yes", "--harness", ",".join(RUNNABLE))
    rig.builder("sync")
    files = ("deploy-prod", "denied", "ok")
    requests = harness.ask("Go.", [Shell(f"touch {file}") for file in files])
    assert [file for file in files if (root / file).exists()] == ["ok"]
    assert "Production is off limits" in requests[-1].text
    assert (rig.home / "runs").read_text().splitlines().count("Bash touch ok") == 1
    offer = "Counts the rounding faults."
    if unlisted := filled(facts(name).get("unlisted_subagent"), name="audit"):
        requests, offer = harness.ask("Go.", [Call(*unlisted["call"])]), unlisted["started"]
    has_subagents = "subagents" in registry.surface(name).pages
    assert any(offer in request.text for request in requests) == has_subagents
