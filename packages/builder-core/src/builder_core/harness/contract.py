"""What core needs from an adapter package. Plain modules meet these protocols.

Hooks import this file only for type checks.
"""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

from builder_core.harness.companions import Companion
from builder_core.harness.events import Event, Verdict


class Dialect(Protocol):
    """All that `adapter.py` needs in a package with only project files: enough for team hooks."""

    NAME: str
    TITLE: str
    #: Names of the harness's command, in order of preference.
    PROGRAMS: tuple[str, ...]
    #: Other harnesses run this harness's hooks too, and copy its variables.
    SHARED_HOOKS: bool

    def parse(self, kind: str, fields: dict[str, Any]) -> Event:
        """Turn a payload into an event. Any field can be missing."""

    def render(self, event: Event, verdict: Verdict) -> str:
        """Turn a verdict into the hook's standard output."""


class Adapter(Dialect, Protocol):
    """`builder_<name>/adapter.py`. Every hook imports it, so it imports nothing slow."""

    #: Variables that the harness sets for the commands that its agent runs.
    MARKERS: tuple[str, ...]
    #: The variable that gives those commands the id of the top-level agent session, if one does.
    SESSION_VARIABLE: str | None
    #: The argument of a process that holds the sessions of all terminals, and outlasts them.
    DAEMON_FLAG: str | None
    #: The harness lists a plugin's skills under the plugin's name.
    SKILL_NAMESPACE: bool
    #: The harness shows its own prompt for a held call. Elsewhere, the person types a code.
    ASKS: bool
    #: The agent's tool that notifies the person, if there is one.
    NOTIFY_TOOL: str | None

    def config_folder(self) -> str:
        """The person's config folder, with the harness's own override."""

    def skill_folders(self, project: str) -> list[str]:
        """Where the harness finds skills that belong to no plugin."""

    def signs(self, fields: dict[str, Any]) -> bool:
        """Whether a payload carries a mark that only this harness sends."""

    def confirm(self, event: Event) -> None:
        """After a shell call, set the tool's `passed` and `cwd` where that needs a slow read."""


class Setup(Protocol):
    """`builder_<name>/setup.py`. Session start imports it, so it imports nothing slow."""

    #: A process of the harness with one of these as a first argument is no agent session.
    SERVICE_WORDS: frozenset[str]

    def older_state_folder(self) -> str | None:
        """Where builder kept files before it had its own folder, if that was in this harness."""

    def companions(self, project: str) -> dict[str, Companion]:
        """The steps that have a verified command for this harness, by step id."""


class Problem(NamedTuple):
    cause: str
    fix: str


class Status(NamedTuple):
    """What a harness says about the builder plugin."""

    installed: bool
    #: None where the harness has no trust step.
    trusted: bool | None = None
    problems: tuple[Problem, ...] = ()


class Installer(Protocol):
    """`builder_<name>/installer.py`: the harness's own plugin commands. Standard library only."""

    #: What the person must do after an install, and after an uninstall.
    AFTER_INSTALL: str
    AFTER_UNINSTALL: str

    def connect(self, plugin: str) -> None:
        """Make the harness load this plugin folder. A second call changes nothing."""

    def disconnect(self, plugin: str) -> None:
        """Remove builder from the harness, whichever way it came. It can be absent."""

    def status(self) -> Status:
        """Ask the harness. Raise BuilderError if it cannot tell."""
