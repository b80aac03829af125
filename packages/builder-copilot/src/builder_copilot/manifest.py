"""Copilot CLI's plugin manifest, marketplace and hooks file. They win over Claude Code's."""

from __future__ import annotations

from typing import Literal

from builder_copilot.adapter import EVENTS, NAME
from builder_core.harness.manifests import (
    Author,
    Closed,
    Entry,
    Handler,
    Identity,
    Model,
    Spec,
    handlers,
    unless_uninstalled,
)

_PLUGIN = ".github/plugin/plugin.json"
_MARKETPLACE = ".github/plugin/marketplace.json"
_HOOKS = "hooks/copilot.json"

EventName = Literal[
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PreCompact",
    "Stop",
    "SessionEnd",
]


class Plugin(Identity):
    hooks: str


class Marketplace(Model):
    name: str
    owner: Author
    plugins: list[Entry]


class Hooks(Model):
    hooks: dict[EventName, list[Handler]]


MODELS: dict[str, type[Model]] = {_PLUGIN: Plugin, _MARKETPLACE: Marketplace, _HOOKS: Hooks}


def generate(spec: Spec) -> dict[str, str]:
    it = spec.identity
    entry = Entry(name=it.name, source="./", description=it.description)
    # Copilot denies a call whose hook fails. Only the guard's failure must do that.
    closed = Closed(ending=unless_uninstalled("PLUGIN_ROOT"))
    hooks = handlers(spec, EVENTS, "PLUGIN_ROOT", NAME, ending=" || true", closed=closed)
    return {
        _PLUGIN: Plugin(**dict(it), hooks=f"./{_HOOKS}").text(),
        _MARKETPLACE: Marketplace(name=it.name, owner=it.author, plugins=[entry]).text(),
        _HOOKS: Hooks.model_validate({"hooks": hooks}).text(),
    }
