"""What a hook hears and what it answers, in the same shape for every harness.

These are plain classes because dataclasses and typing are too slow to import in a hook.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

KINDS = (
    "session-start",
    "subagent-start",
    "prompt",
    "pre-tool",
    "post-tool",
    "pre-compact",
    "stop",
    "session-end",
)
#: The exit codes of `timeout`, and of a shell whose command got SIGINT, SIGKILL or SIGTERM.
_STOPPED = (124, 130, 137, 143)


class Tool:
    """One tool call. `kind` is "shell", "edit", "mcp" or "other"."""

    def __init__(
        self,
        kind: str = "other",
        name: str = "",
        *,
        id: str = "",
        arguments: dict[str, Any] | None = None,
        command: str = "",
        cwd: str = "",
        paths: list[str] | None = None,
        server: str = "",
    ) -> None:
        self.kind = kind
        #: For an MCP tool, its own name with no server.
        self.name = name
        self.id = id
        self.arguments = arguments or {}
        self.command = command
        #: The folder that the call names, if it names one.
        self.cwd = cwd
        #: The files that an edit changes.
        self.paths = paths or []
        self.server = server
        #: The file that a tool for reading opens. Its `kind` is "other".
        self.reads = ""
        #: An edit's texts, where it gives them: a patch, or new text. With no `old`, a whole file.
        self.patch = self.old = self.new = ""
        #: The adapter knows that the call sends, whatever its name says.
        self.sends = False
        #: For a question to the person: "dialog" if the call waits for the answer, else "message".
        self.asks = ""
        #: After the call: its output, and whether it ended well. None if the harness does not say.
        self.output = ""
        self.passed: bool | None = None
        #: The file with all of an output that the payload cuts. `confirm` reads it.
        self.saved_output = ""
        #: It was interrupted, timed out or declined, so `passed` says nothing about the command.
        self.was_cut = False
        #: For a shell call that has not ended: the text with which the adapter's `finished` finds
        #: it. A harness that can end a call with no post-tool event gives it at pre-tool.
        self.job = ""
        #: From `finished`: when the call ended, if the harness says.
        self.ended: float | None = None

    def set_sends(self, harness: str) -> None:
        """A built-in tool that sends counts as an MCP tool. Rules name it HARNESS/TOOL."""
        self.kind, self.server, self.sends = "mcp", harness, True

    def set_code(self, code: str) -> None:
        """A built-in REPL tool. The guard reads its code as it reads that of `node -e`."""
        self.kind, self.command = "shell", as_inline(code)

    def set_exit(self, code: int) -> None:
        self.passed = code == 0
        self.was_cut = self.was_cut or code < 0 or code in _STOPPED


def as_inline(code: str) -> str:
    """The shell command that stands for a REPL's code. The guard reads each language alike."""
    return "node -e '" + code.replace("'", "'\\''") + "'"


def job_in_log(name: str, log: str) -> str:
    """A job whose end will be in this log. Names repeat, so it notes where the log ends now."""
    return f"{name} {os.path.getsize(log) if os.path.isfile(log) else 0} {log}"


def patch_paths(patch: str) -> list[str]:
    """The files in a patch of the `*** Begin Patch` kind, which several harnesses use."""
    heads = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")
    lines = (line.strip().partition(":") for line in patch.split("\n"))
    return [path.strip() for head, _, path in lines if head in heads]


class Event:
    """One call of a hook. A text field is empty when the harness does not give it."""

    def __init__(
        self,
        kind: str,
        *,
        session: str = "",
        subagent: str = "",
        cwd: str = "",
        source: str = "new",
        attended: bool | Callable[[], bool] = True,
        repeats: bool = False,
        prompt: str = "",
        tool: Tool | None = None,
        transcript: str = "",
        turn: str = "",
        is_paused: bool = False,
        stop_was_blocked: bool = False,
        was_cut: bool = False,
        model: str = "",
        context_window: object = None,
        is_answer: bool = False,
        wakes_for_jobs: bool = False,
    ) -> None:
        self.kind = kind
        self.harness = ""
        #: The id of the top-level agent session, also inside a subagent.
        self.session = session
        self.subagent = subagent
        self.cwd = cwd
        #: At session start: "new", "resume" (it has the start text) or "compact" (it lost it).
        self.source = source
        self._attended = attended
        #: The harness can run two copies of the hook for this one event.
        self.repeats = repeats
        #: The message. It is empty where the harness marks it as not typed by a person.
        self.prompt = prompt
        #: The message came through a question tool. The model wrote its options, so it is no yes.
        self.is_answer = is_answer
        self.tool = tool or Tool()
        self.transcript = transcript
        #: With `repeats`: what tells this event from an earlier one of its kind.
        self.turn = turn
        #: At stop: background work goes on, or the person interrupted the turn.
        self.is_paused = is_paused
        #: At stop: the harness goes on with the turn when a job ends.
        self.wakes_for_jobs = wakes_for_jobs
        #: At stop: a hook has continued this turn already.
        self.stop_was_blocked = stop_was_blocked
        #: At stop: the person or an error ended the turn early.
        self.was_cut = was_cut
        self.model = model
        #: The model's limit in tokens, where the payload has it.
        self.context_window = context_window if isinstance(context_window, int) else None

    @property
    def attended(self) -> bool:
        """False when no person reads the session. An adapter gives a function if that is slow."""
        return self._attended() if callable(self._attended) else self._attended

    @attended.setter
    def attended(self, attended: bool) -> None:
        self._attended = attended

    def session_key(self) -> str:
        """A name for a file that belongs to this agent session."""
        return _key(self.harness, self.session)

    def agent_key(self) -> str:
        """As `session_key`, but a subagent has its own."""
        return _key(self.harness, self.subagent or self.session)

    def call_key(self) -> str:
        # Some models number their calls from 1 again, so the id alone is not enough.
        return _key(self.harness, self.session, self.tool.id, self.tool.name, self.tool.command)

    def repeat_key(self) -> str:
        """The same for each copy of a hook that hears this event."""
        return _key(self.session, self.kind, self.turn, self.prompt)

    def action_key(self) -> str:
        """The same for a call and for a second try of it."""
        return _key(self.tool.name, self.tool.command, *self.tool.paths)


def _key(*parts: str) -> str:
    import zlib

    raw = "\0".join(parts).encode("utf-8", "replace")
    return f"{zlib.crc32(raw):08x}{zlib.adler32(raw):08x}"


class Verdict:
    """builder's answer. With every field empty, it has no opinion."""

    def __init__(
        self,
        *,
        context: str = "",
        notice: str = "",
        hold: str = "",
        deny: str = "",
        block: str = "",
        question: str = "",
        code: str = "",
        allow: bool = False,
    ) -> None:
        #: Text for the agent.
        self.context = context
        #: A line for the person, where the harness can show one.
        self.notice = notice
        #: For the agent: why a tool call needs the person's yes, and how that yes comes.
        self.hold = hold
        #: The same hold, in words for the person. Show it at a prompt, or beside a refusal.
        self.question = question or hold
        #: The code of that hold, for `builder approve`.
        self.code = code
        #: The call, read as bash or zsh, is only builder's own notes: skip the harness's prompt.
        self.allow = allow
        #: Why a tool call must not run.
        self.deny = deny
        #: Why the turn must go on, in place of a stop.
        self.block = block
