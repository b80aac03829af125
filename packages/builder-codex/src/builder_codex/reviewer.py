"""Codex CLI as a reviewer, in its read-only sandbox."""

from __future__ import annotations

import json

from builder_core.harness import BuilderError, payload, process
from builder_core.harness.reviewer import Answer, Launch, Place, events

VENDOR: str | None = "OpenAI"
MODEL_WORDS: tuple[str, ...] = ("gpt", "codex", "openai")
SESSION_VARIABLES: tuple[str, ...] = ("CODEX_TOOL_CALL_ID", "CODEX_VERSION")

#: Each of these acts outside the sandbox.
_FEATURES = (
    "hooks",
    "plugins",
    "apps",
    "browser_use",
    "computer_use",
    "image_generation",
    "memories",
    "skill_mcp_dependency_install",
    "tool_suggest",
)
#: `--disable` would fail on a version that lacks one of the features.
_SETTINGS = [
    *(f"--config=features.{name}=false" for name in _FEATURES),
    '--config=approval_policy="never"',
    '--config=web_search="disabled"',
    "--config=notify=[]",
]


def _servers_off(place: Place) -> list[str]:
    """MCP servers run outside the sandbox, and no one switch turns them all off."""
    listing = [place.program, "mcp", "list", "--json", *_SETTINGS]
    printed = process.output(listing, env=place.env, cwd=place.worktree, seconds=60)
    try:
        names = [json.dumps(server["name"], ensure_ascii=False) for server in json.loads(printed)]
    except (ValueError, LookupError, TypeError) as error:
        raise BuilderError(
            "`codex mcp list --json` gave no list, so builder cannot turn the MCP servers off.",
            "Update `codex` and builder, then try again.",
        ) from error
    table = ",".join(name + "={enabled=false}" for name in names)
    return ["--config=mcp_servers={" + table + "}"] if names else []


def launch(place: Place) -> Launch:
    arguments = [
        "exec",
        "--sandbox=read-only",
        "--ignore-rules",  # a command that a rule allows runs outside the sandbox
        "--ephemeral",
        "--json",
        *_SETTINGS,
        *_servers_off(place),
        "-",
    ]
    return Launch(arguments, {})


def answer(output: str) -> Answer:
    text, final = "", Answer("")
    for event in events(output):
        kind, item = event.get("type"), payload.table(event, "item")
        if kind == "item.completed" and item.get("type") == "agent_message":
            text = payload.text(item, "text")
        elif kind == "item.started":  # what came before a tool call was no final answer
            text = ""
        elif kind == "turn.completed":
            final = Answer(text)
        elif kind == "turn.failed":
            final = Answer("", payload.text(payload.table(event, "error"), "message") or "an error")
    return final
