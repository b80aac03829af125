"""Codex CLI's plugin manifest, marketplace and hooks file."""

from __future__ import annotations

from typing import Literal

from builder_codex.adapter import EVENTS, NAME
from builder_core.harness.manifests import Closed, Group, Identity, Model, Spec, nested_hooks

_PLUGIN = ".codex-plugin/plugin.json"
_MARKETPLACE = ".agents/plugins/marketplace.json"
_HOOKS = "hooks/codex.json"
#: An upgrade deletes the folder that a live run uses, and puts another version beside it.
_UNLESS_UNINSTALLED = (
    """ || sh -c 'set -- "${PLUGIN_ROOT%/*}"/*/bin/builder; test -e "$1" || exit 0; """
    """echo "builder was upgraded, or its guard failed. Stop, and tell the person to restart """
    """Codex." >&2; exit 2'"""
)

EventName = Literal[
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "SessionEnd",
]


class Plugin(Identity):
    skills: str
    hooks: str  # without a leading ./ Codex ignores the path


class Source(Model):
    source: Literal["local"] = "local"
    path: str


class Entry(Model):
    name: str
    source: Source


class Marketplace(Model):
    name: str
    plugins: list[Entry]


class Hooks(Model):
    """One more top-level key, such as `version`, makes Codex drop the file."""

    hooks: dict[EventName, list[Group]]


MODELS: dict[str, type[Model]] = {_PLUGIN: Plugin, _MARKETPLACE: Marketplace, _HOOKS: Hooks}


def generate(spec: Spec) -> dict[str, str]:
    it = spec.identity
    entry = Entry(name=it.name, source=Source(path="./"))
    hooks = nested_hooks(
        spec, EVENTS, "PLUGIN_ROOT", NAME, Closed(ending=_UNLESS_UNINSTALLED, on_failure="block")
    )
    return {
        _PLUGIN: Plugin(**dict(it), skills="./skills/", hooks=f"./{_HOOKS}").text(),
        _MARKETPLACE: Marketplace(name=it.name, plugins=[entry]).text(),
        _HOOKS: Hooks.model_validate({"hooks": hooks}).text(),
    }
