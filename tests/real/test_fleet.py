"""`builder fleet` on real harnesses that share one checkout."""

import json
import time

import pytest

from builder_core.harness.runner import Say, Shell
from builder_core.plugin.verify.checks import push
from builder_core.plugin.verify.remote import DESTINATION, Remote
from support.terminal import terminal

pytestmark = pytest.mark.harness


@pytest.mark.slow
def test_the_fleet_follows_two_interactive_sessions(real):
    claude, opencode = real("claude", "opencode")
    rig = claude.rig
    Remote(rig)

    def sessions(*keys):
        rows = json.loads(rig.builder("fleet", "--json"))["sessions"]
        return [tuple(row[key] for key in keys) for row in rows]

    claude.model.load([Shell("{builder} fleet role refunds"), push("refunds")])
    opencode.model.load([Shell("{builder} fleet role export --lane export/"), Say("all said")])
    with terminal(rig, "opencode", "--prompt", "Build the export.") as screen:
        screen.wait_for("all said")
        options = ("--permission-mode", "default", "--allowedTools", "Bash")
        rig.run(*screen.tmux, "new-window", "claude", "Fix refunds.", *options)
        screen.wait_for(f"{DESTINATION}#refunds")
        assert sessions("harness", "role", "state", "live", "branch") == [
            ("claude", "refunds", "waits", True, "main"),
            ("opencode", "export", "idle", True, "main"),
        ]
        assert all(model and context["tokens"] for model, context in sessions("model", "context"))
        assert "2 sessions share the checkout" in rig.builder("fleet")
        time.sleep(1)  # the prompt ignores keys at first
        screen.press("Escape")
        screen.wait_until(lambda: "Do you want" not in screen.screen())
        screen.type("/clear")
        screen.wait_until(lambda: sessions("role", "state") == [(None, "idle"), ("export", "idle")])
        screen.type("/exit")
        screen.wait_until(lambda: sessions("harness") == [("opencode",)])
        rig.run(*screen.tmux, "respawn-window", "-k", "-t", ":0", "cat")
        screen.wait_until(lambda: not sessions("harness"))
