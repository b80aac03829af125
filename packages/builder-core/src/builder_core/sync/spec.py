"""The model of `builder.json`, from which its JSON Schema comes."""

from __future__ import annotations

import json
import re
from typing import Annotated, Any, Literal, Optional

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    model_validator,
)

from builder_core.harness.surface import EVENTS, NAMED_TOOL, TOOLS
from builder_core.text.marker_kinds import Rules

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
WITH_DEFAULT = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*):-([^${}]*)\}")


def _plain(text: str) -> str:
    if re.search("[\0\ud800-\udfff]", text):
        raise ValueError("Remove the character that is not text, and save the file as UTF-8")
    return text


def _with_variables(text: str) -> str:
    if "${" in VARIABLE.sub("", WITH_DEFAULT.sub("", text)):
        raise ValueError("Write a variable as ${NAME} or ${NAME:-default}")
    return text


def _no_option(text: str) -> str:
    if text.strip().startswith("-") or not text.strip().isprintable():
        raise ValueError("Remove the dash at its start, and each control character")
    return text.strip()


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Folded = BeforeValidator(_folded)
Text = Annotated[str, Field(pattern=r"\S"), AfterValidator(_plain)]
Value = Annotated[str, AfterValidator(_plain), AfterValidator(_with_variables)]
Filled = Annotated[Text, AfterValidator(_with_variables)]
#: It goes to git as one argument.
Word = Annotated[Text, AfterValidator(_no_option)]
MAX_SECONDS = 3600
NAME = r"^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$"
Name = Annotated[str, Field(pattern=NAME)]
#: One folder, or a list.
Folders = Annotated[
    list[Text],
    BeforeValidator(
        lambda value: [value] if isinstance(value, str) else [] if value is None else value
    ),
    WithJsonSchema({"type": ["string", "array", "null"], "items": {"type": "string"}}),
]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, value: object) -> object:
        return {_folded(k): v for k, v in value.items()} if isinstance(value, dict) else value


class Server(Part):
    """An MCP server: a `command` to start, or a `url`. A text can hold `${NAME}`."""

    command: Optional[Filled] = None
    args: list[Value] = []
    env: dict[Text, Value] = {}
    url: Optional[Filled] = None
    headers: dict[Text, Value] = {}
    #: The `url` speaks the older transport.
    sse: bool = False

    @model_validator(mode="after")
    def _is_one_kind(self) -> Server:
        is_started = self.command or self.args or self.env
        is_remote = self.url or self.headers or self.sse
        if (is_started and is_remote) or not (self.command or self.url):
            raise ValueError('Give "command" (with "args", "env") or "url" (with "headers", "sse")')
        return self


def _event(value: object) -> object:
    """A harness's own name keeps its letter case, which can pick the payload."""
    if _folded(value) in EVENTS:
        return _folded(value)
    if not re.fullmatch("[a-z]*[A-Z][A-Za-z]*", str(value)):
        raise ValueError(f"Give one of {', '.join(map(repr, EVENTS))}")
    return value


def _tool(value: object) -> object:
    if isinstance(value, str) and re.fullmatch(NAMED_TOOL, value.strip()):
        return value.strip()
    if _folded(value) not in (*TOOLS, None):
        raise ValueError(f"Give one of {', '.join(TOOLS)}, or an MCP tool as SERVER/TOOL")
    return _folded(value)


class Hook(Part):
    """A script that each harness runs at an event."""

    on: Annotated[str, BeforeValidator(_event)] = Field(
        description="With written_for, also that harness's own name of an event.",
        examples=[*EVENTS],
    )
    tool: Annotated[Optional[str], BeforeValidator(_tool)] = Field(
        default=None, examples=[*TOOLS, "SERVER/TOOL"]
    )
    run: Text = Field(description="A shell command. It starts at the repository's root.")
    timeout: int = Field(default=30, ge=1, le=MAX_SECONDS, description="Seconds.")
    written_for: Annotated[Optional[Name], Folded] = Field(
        default=None, description="The harness whose payload the script reads, and whose answer."
    )
    matcher: Optional[Text] = Field(default=None, description="That harness's own matcher.")
    options: dict[Text, Any] = Field(default={}, description="More keys of that harness's entry.")

    @model_validator(mode="after")
    def _is_usable(self) -> Hook:
        if self.on not in EVENTS and not self.written_for:
            raise ValueError(f'Give "on" as one of {", ".join(EVENTS)}, or add "written_for"')
        if self.tool and not self.on.endswith("-tool"):
            raise ValueError('Remove "tool". Only pre-tool and post-tool have one')
        if self.tool and self.written_for:
            raise ValueError('With "written_for", give "matcher" in the place of "tool"')
        if (self.matcher or self.options) and not self.written_for:
            raise ValueError('Add "written_for": the harness that has this matcher or option')
        if self.options.keys() & {"type", "command", "matcher", "timeout", "hooks"}:
            raise ValueError('Remove type, command, matcher, timeout and hooks from "options"')
        return self


def _one_line(text: str) -> str:
    if not text.strip().isprintable():
        raise ValueError("Give the pattern as one line of visible characters")
    if re.fullmatch(r"[A-Z]\w+\(.*\)", text.strip()):
        raise ValueError("Give only the pattern, with no tool's name around it")
    return text.strip()


def _command_pattern(text: str) -> str:
    return re.sub(r" *:\*$", " *", text)


def _path_pattern(text: str) -> str:
    if text.startswith("!") or ".." in text.split("/") or "\\" in text:
        raise ValueError("Give a path from the repository's root, with no !, no .. and no \\")
    return text


Pattern = Annotated[Text, AfterValidator(_one_line)]
Paths = list[Annotated[Pattern, AfterValidator(_path_pattern)]]


class Limits(Part):
    commands: list[Annotated[Pattern, AfterValidator(_command_pattern)]] = Field(
        default=[], description="Such as `git push *`. A star stands for any text."
    )
    read: Paths = Field(default=[], description="Paths, as in .gitignore.")
    edit: Paths = Field(default=[], description="Paths, as in .gitignore.")


class Permissions(Part):
    """What no agent may do here, and what needs the person's yes. It can allow nothing."""

    deny: Limits = Limits()
    ask: Limits = Limits()

    def rows(self) -> list[tuple[str, str, str]]:
        """The effect, the kind and the pattern of each entry, once."""
        rows = ((e, kind, one) for e, limits in self for kind, some in limits for one in some)
        return list(dict.fromkeys(rows))

    def joined(self, other: Permissions) -> Permissions:
        fields = self.model_dump()
        for effect, kind, pattern in other.rows():
            fields[effect][kind].append(pattern)
        return Permissions.model_validate(fields)


class Team(Part):
    """The git repository of the team's pack."""

    url: Word
    ref: Word = "main"
    without: list[Text] = Field(default=[], description="Entries to leave out, as hooks.NAME.")


class Bootstrap(Part):
    """The release of builder that a start hook installs for each teammate."""

    url: Text = Field(description="builder's git repository.")
    ref: Text = Field(description="A release tag, such as v1.2.3.")
    version: Optional[Text] = Field(default=None, description="Needed if the ref is not one.")

    @property
    def pinned_version(self) -> str:
        return self.version or self.ref.removeprefix("v")

    @model_validator(mode="after")
    def _is_usable(self) -> Bootstrap:
        # Each harness takes these two forms as a git source.
        forms = r"https?://\w[\w.:-]*/[^\s#?]+\.git|\w[\w.-]*@\w[\w.-]*:[^\s#-][^\s#]*"
        if not re.fullmatch(forms, self.url):
            raise ValueError(
                'Give "url" as https://HOST/PATH.git, with no password, or git@HOST:PATH'
            )
        if not re.fullmatch(r"\w[^\s#~^:?*\[\\]*", self.ref):
            raise ValueError('Give "ref" as the name of a tag, such as v1.2.3')
        if not re.fullmatch(r"\d+\.\d+\.\d+[\w.+-]*", self.pinned_version):
            raise ValueError('Give "version" as the version at that ref, such as 1.2.3')
        return self


class Gates(Part):
    proof: bool = Field(default=False, description="A push needs fresh proof.")
    review: bool = Field(default=False, description="A push needs a passing review.")


class Worktree(Part):
    """Shell commands that run in a ticket's worktree, once the person has approved their text."""

    setup: Optional[Text] = Field(default=None, description="Runs at `builder ticket start`.")
    teardown: Optional[Text] = Field(default=None, description="Runs at `builder ticket clean`.")
    timeout: int = Field(default=600, ge=1, le=3600, description="Seconds.")


class Spec(Part):
    """A repository's agent setup. It can never allow a send."""

    model_config = ConfigDict(title="builder.json")

    schema_url: Optional[str] = Field(default=None, alias="$schema")
    harnesses: list[Annotated[Text, Folded]] = Field(default=[], description="These get files.")
    experimental: bool = Field(default=False, description="Allow an experimental harness.")
    generated: Annotated[Literal["committed", "ignored"], Folded] = "committed"
    checks: dict[str, Text] = Field(default={}, description="The commands of `builder prove`.")
    commits: Annotated[Optional[Literal["conventional"]], Folded] = None
    markers: dict[str, Any] = Field(default={}, description="More kinds of marker commit.")
    gates: Gates = Gates()
    decisions: Optional[Text] = Field(default=None, description="A folder for decision files.")
    guidance: Optional[Text] = Field(default=None, description="A Markdown file for AGENTS.md.")
    reminder: Optional[Text] = Field(default=None, max_length=500, description="For each prompt.")
    skills: Folders = Field(default=[], description="Folders of skills, or single skills.")
    scoped_rules: Folders = Field(default=[], description="Folders of guidance for some paths.")
    subagents: Folders = Field(default=[], description="Folders with a file for each subagent.")
    commands: Folders = Field(default=[], description="Folders with a file for each command.")
    mcp: dict[Name, Server] = {}
    hooks: dict[Name, Hook] = {}
    permissions: Permissions = Permissions()
    team: Optional[Team] = None
    bootstrap: Optional[Bootstrap] = None
    worktree: Worktree = Worktree()

    @model_validator(mode="after")
    def _has_valid_markers(self) -> Spec:
        try:
            Rules(self.markers, "")
        except ValueError as error:
            raise ValueError(f'Correct "markers": {error}') from error
        return self


def schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps({**dialect, **Spec.model_json_schema()}, indent=2) + "\n"
