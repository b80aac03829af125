"""What core needs from an adapter package: one protocol for each of its modules.

Plain modules meet these protocols, and mypy checks that. Hooks import this file only for types.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:  # some of these need more than the standard library
    from collections.abc import Iterable, Iterator
    from pathlib import Path

    from builder_core.harness.companions import Companion
    from builder_core.harness.events import Event, Tool, Verdict
    from builder_core.harness.headless import Task
    from builder_core.harness.limits import Window
    from builder_core.harness.manifests import Model, Spec
    from builder_core.harness.reviewer import Answer, Launch, Place
    from builder_core.harness.runner import Action, Call, Reply
    from builder_core.harness.surface import Surface
    from builder_core.harness.transcripts import Log, Position, Summary, Tokens, Turn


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
    """`builder_<name>/adapter.py`. Every hook imports it, so it imports nothing slow.

    Where the harness can add a folder to the end of the agent's PATH, the module also has
    `extend_path(folder)`. Each session start calls it.
    """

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

    def finished(self, event: Event, job: str) -> Tool | None:
        """The `output`, `passed`, `was_cut`, `ended` and `cwd` of an earlier call's `job`.

        None while the harness shows no end. The event is any later one of the same session.
        """


class Setup(Protocol):
    """`builder_<name>/setup.py`. Session start imports it, so it imports nothing slow.

    `REQUEST_WORDS` is optional: the arguments before the first request of an interactive session.
    """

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
    """`builder_<name>/installer.py`: the harness's own plugin commands. Standard library only.

    If those commands delete a folder that a live run uses, add `loaded_copies() -> list[str]`.
    It lists those folders, each named by its version.
    If the harness deletes old logs, add `log_expiry() -> str | None`: when, and by which setting.
    """

    #: What the person must do after an install, and after an uninstall.
    AFTER_INSTALL: str
    AFTER_UNINSTALL: str

    def connect(self, plugin: str) -> None:
        """Make the harness load this plugin folder. A second call changes nothing."""

    def disconnect(self, plugin: str) -> None:
        """Remove builder from the harness, whichever way it came. It can be absent."""

    def status(self) -> Status:
        """Ask the harness. Raise BuilderError if it cannot tell."""


class Manifest(Protocol):
    """`builder_<name>/manifest.py`."""

    #: The model of each generated file, by its path in the plugin.
    MODELS: dict[str, type[Model]]

    def generate(self, spec: Spec) -> dict[str, str]:
        """The text of each file, by its path in the plugin. It writes nothing."""


class ProjectFiles(Protocol):
    """`builder_<name>/surface.py`: what `builder sync` writes for the harness."""

    SURFACE: Surface


class Scripts(Protocol):
    """`builder_<name>/scripts.py`: lets a hook that was written for the harness run on others."""

    #: Its events that `SURFACE` does not name, each with the event that it is a case of.
    MORE_EVENTS: dict[str, str]
    #: The variables in which a script finds the repository's root.
    ROOT_VARIABLES: tuple[str, ...]
    #: The keys of an entry that another harness can do without. Any other keeps the hook here.
    IDLE_OPTIONS: tuple[str, ...]
    #: The events at which output that is not JSON goes to the agent.
    PLAIN_TEXT: tuple[str, ...]
    #: The timeout of an entry that gives none.
    SECONDS: int
    #: Before a tool call, each exit code but 0 denies it.
    FAILURE_DENIES: bool

    def payloads(self, event: Event, on: str, matcher: str, root: str) -> list[dict[str, Any]]:
        """What its event `on` would send, one for each run. Empty if the matcher does not fit."""


class Provider(Protocol):
    """`builder_<name>/transcript.py`. It only reads, in bounded memory, with the standard library.

    A log that is locked or has vanished raises BuilderError or OSError.

    Two names are optional. `RESUME` is the words before a session's id in the command that resumes
    it. `VERBATIM = True` says that each word of a turn stands in the log's own `.jsonl` file.
    """

    def logs(self) -> Iterable[Log]:
        """Every log on this machine, subagents' too."""

    def summarize(self, log: Log, earlier: Summary | None) -> Summary:
        """`earlier` is the last summary of this log. A provider can ignore it, and read it all."""

    def turns(self, log: Log, position: Position) -> Iterator[Turn]:
        """The turns after the position, in order. A call and its result are one turn.

        A call that has no result yet comes last, with no output.
        """


class Limits(Protocol):
    """`builder_<name>/limits.py`. It only reads, and imports nothing slow."""

    #: What the person does so that this harness gives figures.
    FIX: str

    def from_logs(self, *, quick: bool) -> list[Window]:
        """The latest windows in the harness's own files. `quick` has a few milliseconds."""

    def from_status_line(self, fields: dict[str, Any]) -> list[Window]:
        """The windows in a status line's input. Another harness's input has none."""


class Reviewer(Protocol):
    """`builder_<name>/reviewer.py`. Standard library only."""

    #: Who makes the harness's models. None for a harness that serves many vendors.
    VENDOR: str | None
    #: A model whose name holds one of these words is from that vendor, in any harness.
    MODEL_WORDS: tuple[str, ...]
    #: What the harness tells its commands about their session, besides the adapter's variables.
    SESSION_VARIABLES: tuple[str, ...]

    def launch(self, place: Place) -> Launch:
        """A headless run that cannot write, calls no MCP or web tool, and runs no hook."""

    def answer(self, output: str) -> Answer:
        """The final answer in the run's standard output, which can hold anything."""


class Wire(Protocol):
    def messages(self, request: dict[str, Any]) -> list[dict[str, Any]]:
        """The conversation so far."""

    def is_turn(self, request: dict[str, Any]) -> bool:
        """False for a side request, such as one for a title or a summary."""

    def stream(self, reply: Reply, number: int, tokens: int) -> Iterator[str]:
        """The server-sent events of one reply that reports this many input tokens."""


class Runner(Protocol):
    """`builder_<name>/runner.py`. A harness that cannot use a scripted model has none.

    It can also set `SLOW_START`, which keeps most of its real tests out of the usual test run,
    and `LATER_MAJORS`, the major versions that have their own `runner_MAJOR.py`.
    `SUMMARY_HEADING` is for a harness that refuses a summary without it. `MINIMUM_NODE` is a tuple.
    """

    #: The package and version that the tests pass on.
    NPM_PACKAGE: str
    #: By default, the agent's commands can write only in the worktree.
    SANDBOXED: bool

    @property
    def WIRE(self) -> Wire:
        """The API of the scripted model: a constant."""

    def prepare(self, home: Path, project: Path, url: str, mcp: list[str]) -> dict[str, str]:
        """Set up the model and an MCP server. Write only in `home`, and return the variables."""

    def arguments(self, prompt: str, *, resume: bool) -> list[str]:
        """The arguments of one headless run, with the shell approved in advance."""

    def compaction(self) -> tuple[str | None, int]:
        """The prompt that compacts a session, or the token count that forces it."""

    def calls(self, action: Action) -> list[Call]:
        """The harness's own tool calls for an action."""

    def skill_line(self, name: str) -> str:
        """The text that lists one of builder's skills in a request."""


class Headless(Protocol):
    """`builder_<name>/evals.py`. The package also needs `transcript.py`."""

    #: The variables that can hold an account's key. Never one that names a model's address:
    #: it would let a scripted model pass for a real one.
    CREDENTIALS: tuple[str, ...]
    #: A sentence for each limit that the harness does not hold, such as one with only a shim.
    WEAKER_LIMITS: tuple[str, ...]

    def launch(self, task: Task) -> Launch:
        """A run that asks nothing, runs builder's hooks and keeps its session log."""


class Samples(Protocol):
    """`builder_<name>/samples.py`: made-up logs, and the peer that also counts their tokens."""

    PEER: str
    PEER_PACKAGE: str
    PEER_ARGUMENTS: tuple[str, ...]
    #: A word that most sessions hold.
    COMMON_WORD: str
    #: A word that one session in fifty holds.
    RARE_WORD: str
    #: Where the logs are, from the home.
    LOG_FOLDER: str

    def write_logs(self, home: Path, project: Path, megabytes: float) -> Tokens:
        """Write the logs, and return what they spent."""

    def peer_tokens(self, printed: str) -> Tokens:
        """The totals in the peer's output."""
