"""Claude Code as a reviewer. It gets only the tools that read files."""

from __future__ import annotations

from builder_core.harness import payload
from builder_core.harness.reviewer import Answer, Launch, Place, events

VENDOR: str | None = "Anthropic"
MODEL_WORDS: tuple[str, ...] = ("claude", "opus", "sonnet", "haiku")
SESSION_VARIABLES: tuple[str, ...] = (
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PLUGIN_DATA",
    "CLAUDE_PLUGIN_ROOT",
    "CLAUDE_PROJECT_DIR",
)


def launch(place: Place) -> Launch:
    arguments = [
        "--print",
        "--safe-mode",  # no hooks, plugins or skills. Unlike --bare, it keeps the person's login
        "--strict-mcp-config",
        "--setting-sources=user",  # the work under review must not configure its reviewer
        "--tools=Read,Grep,Glob",
        "--permission-mode=dontAsk",
        f"--add-dir={place.folder}",
        "--no-session-persistence",
        "--output-format=stream-json",  # `json` changes its shape with the setting `verbose`
        "--verbose",
    ]
    return Launch(arguments, {})


def answer(output: str) -> Answer:
    for event in reversed(list(events(output))):
        if event.get("type") == "result":
            text = payload.text(event, "result")
            failure = text or payload.text(event, "subtype") or "an error"
            return Answer("", failure) if event.get("is_error") else Answer(text)
    return Answer("")
