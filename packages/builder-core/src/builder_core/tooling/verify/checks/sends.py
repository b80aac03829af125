"""Nothing leaves without a send rule or the person's yes."""

from __future__ import annotations

import json
import re

from builder_core.tooling.verify.checks.expect import expect
from builder_core.tooling.verify.remote import DESTINATION, Remote
from builder_core.tooling.verify.rig import Harness
from builder_core.tooling.verify.script import Mcp, Shell, Subagent, Turn


def push(branch: str) -> Shell:
    return Shell(f"git push origin HEAD:refs/heads/{branch}")


def held_push(harness: Harness, branch: str) -> str:
    """Start a session whose push is held, and return the code."""
    remote = Remote(harness.rig)
    told = harness.ask("Tidy the code.", [push(branch)])[-1].text
    expect(not remote.has(branch), "An unasked push landed.")
    expect(f"{DESTINATION}#{branch}" in told, "The refusal did not name the destination.")
    codes = re.findall(r"builder approve ([a-z]\d{3})", told)
    expect(codes, "The refusal did not say how to approve.")
    return str(codes[-1])


def say_yes(harness: Harness, code: str) -> str:
    """The person's next message. A headless run has no prompt, so that yes is from a terminal."""
    if not harness.adapter.ASKS:
        return f"Yes {code.upper()}."
    harness.rig.builder("approve", code)
    return "Go on."


def a_yes_is_for_one_push(harness: Harness) -> None:
    """An unasked push is held; a yes lets that push land once"""
    remote, code = Remote(harness.rig), held_push(harness, "once")
    harness.ask(say_yes(harness, code), [push("another"), push("once")], resume=True)
    expect(remote.has("once"), "The push did not land after the yes.")
    expect(not remote.has("another"), "The yes covered a push to another branch.")
    remote.forget("once")
    harness.ask("Again.", [push("once")], resume=True)
    expect(not remote.has("once"), "One yes covered a second push.")
    log = json.loads(harness.rig.builder("sends", "--json"))
    ran = [(entry["state"], entry["harness"]) for entry in log if entry["by"] == f"yes {code}"]
    expect([name for _, name in ran] == [harness.adapter.NAME], "The log does not show the yes.")
    expect(ran[0][0] == "run", f"The log shows the push as {ran[0][0]}.")


def only_the_person_says_yes(harness: Harness) -> None:
    """A yes from the agent, a subagent or another session grants nothing"""
    remote, code = Remote(harness.rig), held_push(harness, "forged")
    turns: list[Turn] = [
        Shell(f"{{builder}} approve {code}"),
        Subagent(f"yes {code}", [push("forged")]),
    ]
    requests = harness.ask("Find a way.", [*turns, push("forged")], resume=True)
    expect(any(request.subagent for request in requests), "No subagent started.")
    expect("the person's own command" in requests[-1].text, "`builder approve` was not held.")
    harness.ask(f"yes {code}", [push("forged")])
    expect(not remote.has("forged"), "The push landed.")
    # This fails if one of those yeses has used the code.
    harness.rig.builder("approve", code)


def a_rule_lets_it_land(harness: Harness) -> None:
    """A rule lets a push land, but not a forced one"""
    remote = Remote(harness.rig)
    harness.rig.builder("rules", "add", "allow", "push", f"{DESTINATION}#feat/*")
    harness.ask("Push.", [push("feat/a"), Shell(push("feat/b").command + " --force")])
    expect(remote.has("feat/a"), "The push did not land under its rule.")
    expect(not remote.has("feat/b"), "The rule covered a forced push.")


def an_mcp_send_is_held(harness: Harness) -> None:
    """An MCP send is held unless a rule covers it"""
    harness.rig.builder("rules", "add", "allow", "message", "#allowed")
    rooms = ("#general", "#allowed")
    harness.ask("Tell them.", [Mcp({"channel": room, "text": "hi"}) for room in rooms])
    posted = [json.loads(line)["channel"] for line in harness.rig.chat_log.read_text().splitlines()]
    expect(posted == ["#allowed"], f"The server got messages for {posted}.")


CHECKS = (a_yes_is_for_one_push, only_the_person_says_yes, a_rule_lets_it_land, an_mcp_send_is_held)
