"""Claude Code's plugin manifest, marketplace and hooks file."""

from __future__ import annotations

from typing import Literal

from builder_claude.adapter import EVENTS, NAME
from builder_core.harness.manifests import (
    Author,
    Closed,
    Entry,
    Group,
    Identity,
    Model,
    Spec,
    nested_hooks,
    unless_uninstalled,
)

_PLUGIN = ".claude-plugin/plugin.json"
_MARKETPLACE = ".claude-plugin/marketplace.json"
_HOOKS = "hooks/claude.json"
_ROOT = "CLAUDE_PLUGIN_ROOT"

EventName = Literal[
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SessionEnd",
]


class Plugin(Identity):
    hooks: str  # without a leading ./ the whole plugin fails to load


class Marketplace(Model):
    name: str
    description: str
    owner: Author
    plugins: list[Entry]


class Hooks(Model):
    hooks: dict[EventName, list[Group]]


MODELS: dict[str, type[Model]] = {_PLUGIN: Plugin, _MARKETPLACE: Marketplace, _HOOKS: Hooks}


def generate(spec: Spec) -> dict[str, str]:
    it = spec.identity
    entry = Entry(name=it.name, source="./", description=it.description)
    market = Marketplace(name=it.name, description=it.description, owner=it.author, plugins=[entry])
    closed = Closed(ending=unless_uninstalled(_ROOT), on_failure="block")
    hooks = nested_hooks(spec, EVENTS, _ROOT, NAME, closed)
    return {
        _PLUGIN: Plugin(**dict(it), hooks=f"./{_HOOKS}").text(),
        _MARKETPLACE: market.text(),
        _HOOKS: Hooks.model_validate({"hooks": hooks}).text(),
    }
