"""opencode as a reviewer: an agent of its own, which is denied each tool but those that read."""

from __future__ import annotations

import json
import os

from builder_core.harness import BuilderError, jsonc, payload, process
from builder_core.harness.reviewer import Answer, Launch, Place, events

VENDOR: str | None = None
MODEL_WORDS: tuple[str, ...] = ()
SESSION_VARIABLES: tuple[str, ...] = ("AGENT", "OPENCODE_PID", "OPENCODE_SESSION_ID")
_CONFIG = "OPENCODE_CONFIG_CONTENT"
#: The work under review must not configure its reviewer. opencode 2 prefers the second name.
_NO_PROJECT_CONFIG = ("OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_CONFIG_PROJECT_DISABLE")


def is_v1(program: str, env: dict[str, str]) -> bool:
    """A later run needs --standalone: else it joins a service, which ignores its variables."""
    return process.version(program, env).startswith(("0.", "1."))


def launch(place: Place) -> Launch:
    agent = f"builder-review-{os.urandom(4).hex()}"  # no other config can add to a new name
    permission = {  # the last rule that matches wins
        "*": "deny",
        "read": {"*": "allow", "*.env": "deny", "*.env.*": "deny"},
        "grep": "allow",
        "glob": "allow",
        "external_directory": {os.path.join(place.folder, "*"): "allow"},
    }
    try:
        config = {**jsonc.loads(place.env.get(_CONFIG) or "{}")}
    except (ValueError, TypeError) as error:
        raise BuilderError(f"{_CONFIG} holds no JSON object.", "Correct or unset it.") from error
    agents = {
        **payload.table(config, "agent"),
        agent: {"mode": "primary", "permission": permission},
    }
    config.update(agent=agents, share="disabled", snapshot=False, lsp=False)
    alone = "--pure" if is_v1(place.program, place.env) else "--standalone"
    if alone != "--pure":
        config["plugins"] = ["-*", "opencode.*"]  # its own tools and providers are plugins too
    return Launch(
        ["run", alone, f"--agent={agent}", "--format=json", "--title=builder ticket review"],
        {_CONFIG: json.dumps(config), **dict.fromkeys(_NO_PROJECT_CONFIG, "1")},
    )


def answer(output: str) -> Answer:
    texts: list[str] = []
    final = Answer("")
    for event in events(output):
        kind, part = event.get("type"), payload.table(event, "part")
        if kind == "step_start":
            texts, final = [], Answer("")
        elif kind == "text":
            texts.append(payload.text(part, "text"))
        elif kind == "step_finish" and part.get("reason") != "tool-calls":
            final = Answer("\n\n".join(texts))
        elif kind == "error":
            error = payload.table(event, "error")
            said = payload.text(payload.table(error, "data") or error, "message")
            final = Answer("", said or payload.text(error, "name") or "an error")
    return final
