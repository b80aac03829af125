"""Cursor's plugin manifest, marketplace and hooks file."""

from __future__ import annotations

from typing import Literal, Optional

from pydantic import Field, field_validator

from builder_core.harness.manifests import Author, Entry, Hook, Identity, Model, Spec, launcher
from builder_cursor.adapter import EVENTS, NAME

_PLUGIN = ".cursor-plugin/plugin.json"
_MARKETPLACE = ".cursor-plugin/marketplace.json"
_HOOKS = "hooks/cursor.json"
_ROOT = "CURSOR_PLUGIN_ROOT"

EventName = Literal[
    "sessionStart",
    "beforeSubmitPrompt",
    "preToolUse",
    "beforeShellExecution",
    "beforeMCPExecution",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
    "stop",
    "sessionEnd",
]


class Plugin(Identity):
    skills: str
    hooks: str


class Marketplace(Model):
    name: str
    owner: Author
    plugins: list[Entry]


class Handler(Model):
    command: str
    timeout: int = Field(gt=0, strict=True)
    failClosed: Optional[Literal[True]] = None

    @field_validator("command")
    @classmethod
    def _has_no_comment_mark(cls, command: str) -> str:
        if "//" in command or "/*" in command:
            raise ValueError("Cursor strips // and /* as comments, even inside a string")
        return command


class Hooks(Model):
    """One unknown event, one wrong type or no version makes Cursor drop the file in silence."""

    version: Literal[1]
    hooks: dict[EventName, list[Handler]]


MODELS: dict[str, type[Model]] = {_PLUGIN: Plugin, _MARKETPLACE: Marketplace, _HOOKS: Hooks}


def _handler(hook: Hook) -> Handler:
    command = hook.command(_ROOT, NAME)
    if not hook.fails_closed:
        return Handler(command=command, timeout=hook.timeout_seconds)
    # A launcher that is gone must block nothing, and Cursor takes no output as a failure.
    command += f" || (test ! -e {launcher(_ROOT)} && echo '{{}}')"
    return Handler(command=command, timeout=hook.timeout_seconds, failClosed=True)


def generate(spec: Spec) -> dict[str, str]:
    it = spec.identity
    entry = Entry(name=it.name, source="./", description=it.description)
    hooks = {
        name: [_handler(h)] for h in spec.hooks for name, kind in EVENTS.items() if kind == h.kind
    }
    return {
        _PLUGIN: Plugin(**dict(it), skills="./skills/", hooks=f"./{_HOOKS}").text(),
        _MARKETPLACE: Marketplace(name=it.name, owner=it.author, plugins=[entry]).text(),
        _HOOKS: Hooks.model_validate({"version": 1, "hooks": hooks}).text(),
    }
