"""The one description of the plugin, from which every manifest comes."""

from __future__ import annotations

import json
from typing import Literal, Optional

from pydantic import BaseModel, ConfigDict, Field, field_validator

from builder_core import __version__
from builder_core.harness.contract import Manifest as Manifest
from builder_core.harness.events import KINDS


class Model(BaseModel):
    """A spec or a manifest. An unknown key is an error, because some harnesses drop such a file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    def text(self) -> str:
        # release-please rewrites JSON in this format. Another would show as drift in a release.
        fields = self.model_dump(mode="json", exclude_none=True, by_alias=True)
        return json.dumps(fields, indent=2, ensure_ascii=False) + "\n"


class Author(Model):
    name: str


class Identity(Model):
    """The fields that every plugin manifest starts with."""

    name: str = Field(pattern=r"^[a-z][a-z0-9-]*$")
    version: str = Field(pattern=r"^\d+\.\d+\.\d+")
    description: str
    author: Author
    license: str


class Entry(Model):
    """A plugin in a marketplace, in the form that several harnesses use."""

    name: str
    source: str
    description: str


class Hook(Model):
    kind: str
    timeout_seconds: int = Field(gt=0)

    @field_validator("kind")
    @classmethod
    def _is_known(cls, kind: str) -> str:
        if kind not in KINDS:
            raise ValueError(f"use one of: {', '.join(KINDS)}")
        return kind

    @property
    def fails_closed(self) -> bool:
        """The harness must refuse the call if this hook fails or times out."""
        return self.kind == "pre-tool"

    def command(self, root_variable: str, harness: str) -> str:
        """A command for any shell. It has no version in it, so an upgrade does not change it."""
        return f"{launcher(root_variable)} hook {self.kind} --harness {harness}"


def launcher(root_variable: str) -> str:
    return f'"${{{root_variable}}}/bin/builder"'


def unless_uninstalled(root_variable: str) -> str:
    """The end of a command that fails closed: a launcher that is gone must block nothing."""
    return f" || test ! -e {launcher(root_variable)}"


class Spec(Model):
    identity: Identity
    hooks: tuple[Hook, ...]


class Handler(Model):
    type: Literal["command"] = "command"
    command: str
    timeout: int
    onFailure: Optional[Literal["block"]] = None


class Group(Model):
    """One entry in a hooks file of the nested kind, which several harnesses use."""

    hooks: list[Handler]


class Closed(Model):
    """How one harness is made to refuse a call whose guard fails."""

    #: The end of the guard's command.
    ending: str
    on_failure: Optional[Literal["block"]] = None


def handlers(
    spec: Spec,
    events: dict[str, str],
    root_variable: str,
    harness: str,
    ending: str = "",
    closed: Closed | None = None,
) -> dict[str, list[Handler]]:
    """`events` maps each of the harness's event names to builder's."""

    def handler(hook: Hook) -> Handler:
        how = closed if closed and hook.fails_closed else Closed(ending=ending)
        command = hook.command(root_variable, harness) + how.ending
        return Handler(command=command, timeout=hook.timeout_seconds, onFailure=how.on_failure)

    return {
        name: [handler(hook)]
        for hook in spec.hooks
        for name, kind in events.items()
        if kind == hook.kind
    }


def nested_hooks(
    spec: Spec,
    events: dict[str, str],
    root_variable: str,
    harness: str,
    closed: Closed | None = None,
) -> dict[str, list[Group]]:
    flat = handlers(spec, events, root_variable, harness, closed=closed)
    return {name: [Group(hooks=listed)] for name, listed in flat.items()}


SPEC = Spec(
    identity=Identity(
        name="builder",
        version=__version__,
        description="A seasoned builder's habits for your coding agent: start from the person, "
        "record each decision, prove the work, and ask before anything leaves the machine.",
        author=Author(name="The builder contributors"),
        license="MIT",
    ),
    hooks=(
        Hook(kind="session-start", timeout_seconds=10),
        Hook(kind="subagent-start", timeout_seconds=10),
        Hook(kind="prompt", timeout_seconds=30),
        # Far past the guard's own deadline: some harnesses run a call whose hook times out.
        Hook(kind="pre-tool", timeout_seconds=120),
        Hook(kind="post-tool", timeout_seconds=30),
        Hook(kind="pre-compact", timeout_seconds=10),
        Hook(kind="stop", timeout_seconds=30),
        # The person waits for this one as they quit.
        Hook(kind="session-end", timeout_seconds=1),
    ),
)
