"""Claude Code stops on a limit with its terminal open, and the person turns to Codex."""

import json

import pytest

from builder_core.harness.runner import Shell
from support.terminal import terminal

CREDIT = 400, "invalid_request_error", "Your credit balance is too low.", "a credit limit"
RATE = 429, "rate_limit_error", "Too many requests.", "a rate limit"


@pytest.mark.harness
@pytest.mark.parametrize(
    ("status", "kind", "message", "cause"), [CREDIT, pytest.param(*RATE, marks=pytest.mark.slow)]
)
def test_codex_is_told_of_the_limit_and_reads_the_brief(real, status, kind, message, cause):
    claude, codex = real("claude", "codex")
    rig = claude.rig
    rig.env["CLAUDE_CODE_MAX_RETRIES"] = "1"
    claude.model.load([Shell("echo 'A = 1' > price.py")])
    claude.model.refusal = status, {"type": "error", "error": {"type": kind, "message": message}}

    def waits():
        listed = json.loads(rig.builder("fleet", "--json"))["sessions"]
        return [s["waits_for"] for s in listed if s["harness"] == "claude"]

    with terminal(rig, "claude", "Write total.py.", "--allowedTools", "Bash") as screen:
        screen.wait_until(lambda: waits() == [f"a message: it stopped on {cause}"])
        first, *_, last = codex.ask("Go on.", [Shell("{builder} handoff")])
        assert f"A claude session stopped here in the middle of a turn, on {cause}." in first.text
        brief = last.text[last.text.find("# Handoff") :]
        for part in ("> Write total.py.", "?? price.py", f"middle of a turn, on {cause}."):
            assert part in brief, brief[:2000]
        claude.model.refusal = None
        screen.type("Try again.")
        screen.wait_until(lambda: waits() == [None])


@pytest.mark.harness
@pytest.mark.slow
def test_claude_code_is_told_of_an_open_codex_at_its_limit(real):
    claude, codex = real("claude", "codex")
    rig = codex.rig
    codex.model.load([])
    codex.model.refusal = 429, {"error": {"type": "usage_limit_reached", "message": "Used up."}}

    def waits():
        return [s["waits_for"] for s in json.loads(rig.builder("fleet", "--json"))["sessions"]]

    options = "--no-daemon", "--dangerously-bypass-hook-trust"
    with terminal(rig, "codex", *options, "Write total.py.") as screen:
        screen.wait_for("Use existing model")
        screen.press("Down")
        screen.press("Enter")
        screen.wait_until(lambda: waits() == ["a message: it stopped on a rate limit"], 30)
        [told] = claude.ask("Go on.", [])
        assert "A codex session stopped here in the middle of a turn, on a rate limit." in told.text
