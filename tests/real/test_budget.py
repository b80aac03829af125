"""The budget, from limits that a real harness wrote."""

import json
import time
from pathlib import Path

import pytest

from builder_core.harness.runner import Say
from builder_core.text.times import to_rfc3339
from support.terminal import terminal

pytestmark = pytest.mark.harness


def test_codex_writes_its_limits_and_a_later_reply_with_none_keeps_them(real):
    codex, resets = real("codex", install=False), int(time.time()) + 3 * 86400
    codex.model.headers = {
        "x-codex-primary-used-percent": "41.5",
        "x-codex-primary-window-minutes": "10080",
        "x-codex-primary-reset-at": str(resets),
        "x-codex-secondary-used-percent": "12",
        "x-codex-secondary-window-minutes": "300",
        "x-codex-secondary-reset-at": str(int(time.time()) + 3600),
    }
    codex.ask("Hello.")
    codex.model.headers = {}
    codex.ask("Again, with no limits in the reply.", resume=True)
    (found,) = json.loads(codex.rig.builder("budget", "--json"))["accounts"]
    assert (found["week"]["used_pct"], found["five_hour"]["used_pct"]) == (41.5, 12)
    assert found["week"]["resets_at"] == to_rfc3339(resets)
    assert found["forecast"]["ceiling_pct"] == pytest.approx(41.5 * 7 / 4, abs=0.2)


def test_claude_code_shows_a_wrapped_line_and_its_idle_session_is_named(real):
    claude = real("claude")
    settings = Path(claude.rig.env.get("CLAUDE_CONFIG_DIR", claude.rig.home / ".claude"))
    settings /= "settings.json"
    command = "~/.local/share/builder/bin/claude/builder statusline -- 'grep -o session_id'"
    line = {"statusLine": {"type": "command", "command": command}}
    settings.write_text(json.dumps({**json.loads(settings.read_bytes()), **line}))
    claude.model.load([Say("the reply")], 90_000)

    def compact():
        return json.loads(claude.rig.builder("budget", "--week", "50", "--json"))["compact"]

    with terminal(claude.rig, "claude", "Hello.") as screen:
        screen.wait_for("the reply")
        screen.wait_for("session_id")
        screen.wait_until(compact)
        assert compact()["context_tokens"] >= 90_000
        screen.type("/exit")
        screen.wait_until(lambda: compact() is None)
