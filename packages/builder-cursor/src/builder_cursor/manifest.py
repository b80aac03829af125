"""Cursor's plugin manifest, marketplace and hooks file."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, field_validator

from builder_core.harness.manifests import Author, Entry, Identity, Model, Spec
from builder_cursor.adapter import EVENTS, NAME

_PLUGIN = ".cursor-plugin/plugin.json"
_MARKETPLACE = ".cursor-plugin/marketplace.json"
_HOOKS = "hooks/cursor.json"

EventName = Literal[
    "sessionStart",
    "beforeSubmitPrompt",
    "preToolUse",
    "beforeShellExecution",
    "beforeMCPExecution",
    "postToolUse",
    "postToolUseFailure",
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


def generate(spec: Spec) -> dict[str, str]:
    it = spec.identity
    entry = Entry(name=it.name, source="./", description=it.description)
    hooks = {
        name: [Handler(command=h.command("CURSOR_PLUGIN_ROOT", NAME), timeout=h.timeout_seconds)]
        for h in spec.hooks
        for name, kind in EVENTS.items()
        if kind == h.kind
    }
    return {
        _PLUGIN: Plugin(**dict(it), skills="./skills/", hooks=f"./{_HOOKS}").text(),
        _MARKETPLACE: Marketplace(name=it.name, owner=it.author, plugins=[entry]).text(),
        _HOOKS: Hooks.model_validate({"version": 1, "hooks": hooks}).text(),
    }
