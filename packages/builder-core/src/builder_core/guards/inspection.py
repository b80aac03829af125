"""Find each concern in one tool call. For a call with none, this opens no database."""

from __future__ import annotations

from builder_core.errors import BuilderError
from builder_core.guards import concern, widening, yes_words
from builder_core.guards.classifier import classify
from builder_core.guards.classifier.send import PUSHES, Send
from builder_core.guards.concern import Concern
from builder_core.guards.reading import Reading
from builder_core.shell.command import Command
from builder_core.system import hooklog
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.guards.classifier.git.scratch import Scratch

_MAX_CONCERNS = 100
_MAX_SWITCHES = 10
_COMMITTERS = ("git", "gh", "glab")
_MESSAGE_TOOL_WORDS = ("send", "post", "reply")
_READER_FIELDS = ("channel", "channel_id", "channel_name", "room", "to", "recipient")


class Step:
    """`with Step(found, call)`: an error adds a hold, and takes nothing from what is found."""

    def __init__(self, found: list[Concern], call: Reading) -> None:
        self._found, self._call = found, call

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        # A missing module means that the plugin's files are gone, which the launcher answers.
        if not isinstance(error, Exception) or isinstance(error, ModuleNotFoundError):
            return False
        cause, call = hooklog.cause(error), self._call
        if cause not in call.faults:
            call.faults.append(cause)
            action = repr((call.tool.name, call.tool.command, call.tool.arguments))
            why = concern.not_checked(cause)
            self._found.append(concern.of_kind(concern.UNREAD, why, action, call.cwd))
        return True


class Retargets:
    """A destination comes from the settings as they are now, which earlier commands can change."""

    def __init__(self) -> None:
        self._unread: list[Command] = []
        self._is_new = self._moved_more = self._moved_context = False
        self._branch: str | None = None
        self._switches: list[Command] = []
        self._new_place: str | None = None
        self._all: list[Command] = []
        self._scratch: Scratch | None = None

    def add(self, command: Command) -> None:
        self._unread.append(command)

    def prepare(self, command: Command) -> None:
        """After a change of Kubernetes context, the kubeconfig on disk no longer says where."""
        self._all.append(command)
        if self._moved_context:
            command.env = {**command.env, "KUBECONFIG": "/dev/null"}
        elif command.program == "kubectx" or "use-context" in command.words[1:4]:
            self._moved_context = True

    def _read(self) -> None:
        from builder_core.guards.classifier.git import remotes
        from builder_core.guards.classifier.git.verbs import retargets

        for command in filter(retargets, self._unread):
            verbs = command.words[1:4]
            if verbs in (["rebase", "--continue"], ["rebase", "--skip"]):
                self._switches.append(command)
                self._branch, self._is_new = "(unknown)", False
            elif "checkout" in verbs or "switch" in verbs:
                self._switches.append(command)
                names = [word for word in command.words[2:] if not word.startswith("-")]
                is_new = bool({"-b", "-c"}.intersection(command.words[2:]))
                is_plain = len(names) == 1 or (is_new and bool(names))
                self._branch = names[0] if is_plain else "(unknown)"
                self._is_new = is_new and is_plain and type(names[0]) is str
            else:
                self._moved_more = True
            if "remote" in verbs or "config" in verbs:
                self._new_place = remotes.place(command.words[-1]) or self._new_place
        self._unread = []

    def _stays_here(self, push: Command) -> bool:
        from builder_core.guards.classifier.git.scratch import Scratch

        self._scratch = self._scratch or Scratch()
        for command in self._all:
            self._scratch.add(command)
        self._all = []
        return self._scratch.keeps(push)

    def check(self, sends: list[Send], command: Command) -> list[Send]:
        """The command's sends, each marked as not exact if an earlier command can move it."""
        is_push = (
            command.program == "git" and "push" in command.words and "stash" not in command.words
        )
        if is_push or any(send.kind in PUSHES or send.act for send in sends):
            self._read()
        if is_push and self._moved_more and self._stays_here(command):
            return []
        if is_push and self._new_place and not sends and "--dry-run" not in command.words:
            return [
                Send("push", self._new_place, "an earlier command sets this remote", exact=False)
            ]
        if is_push and 0 < len(self._switches) <= _MAX_SWITCHES and not self._moved_more:
            from builder_core.guards.classifier.git.verbs import sends_after

            if (certain := sends_after(self._switches, command)) is not None:
                return certain
        for send in sends:
            if self._moved_more or (self._switches and send.kind in PUSHES):
                send.act = send.branch = ""
            if send.kind not in PUSHES:
                continue
            remote, _, ref = send.destination.partition("#")
            is_named = any(
                word.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") == ref
                for word in command.words
            )
            if self._branch and ref and ref != "*" and not is_named and "refs/tags/" not in ref:
                send.destination = f"{remote}#{self._branch}"
                send.exact = send.exact and self._is_new and "HEAD" in command.words
            send.exact = send.exact and not self._moved_more
        return sends


def _style_problem(subject: str, folder: str) -> str | None:
    """A builder.json that cannot be read, as in a merge, asks for no style. `doctor` reports it."""
    from builder_core.config import Project

    try:
        project = Project(folder)
        if not project.has_conventional_commits():
            return None
        from builder_core.text import conventional

        return conventional.problem(subject, project.markers().kinds)
    except (BuilderError, OSError):
        return None


def _commit_concerns(command: Command, text: str) -> list[Concern]:
    from builder_core.guards import commits

    found = []
    skipped = commits.skipped_hook(command)
    if skipped:
        found.append(
            concern.of_kind(concern.SKIP_HOOK, f"it skips a git hook: {skipped}", text, command.cwd)
        )
    for what, subject, folder in commits.subjects(command):
        if folder and (problem := _style_problem(subject, folder)):
            why = f"builder.json asks for a conventional {what}. {problem}"
            found.append(concern.of_kind(concern.REFUSED, why, text, folder))
    return found


def _shell_concerns(call: Reading, harness: str) -> list[Concern]:
    text, cwd, commands = call.script, call.cwd, call.commands
    found: list[Concern] = []
    if call.problem:
        found.append(concern.of_kind(concern.UNREAD, call.problem, text, cwd))
    watch, earlier, notices = widening.Watch(), Retargets(), 0
    step = Step(found, call)
    for command in commands:
        sends: list[Send] = []
        widens = None
        with step:
            earlier.prepare(command)
            sends = classify.of_command(command)
            sends = earlier.check(sends, command)
        with step:
            widens = watch.of(command)
        if own := call.own.get(command):
            from builder_core.commands import effects

            with step:
                sends += own.sends(harness)
            notices += own.effect == effects.NOTICE
            if own.effect == effects.PERSONS:
                widens = f"`builder {own.name}` is the person's own command"
        if sends:
            from builder_core.guards import outgoing

            with step:
                found += [outgoing.concern_of(send, command, text) for send in sends]
                before = commands[: commands.index(command)]
                found += outgoing.of_command(command, sends, text, before)
        if widens:
            found.append(concern.of_kind(concern.WIDEN, widens, text, cwd))
        if command.program in _COMMITTERS:
            earlier.add(command)
            with step:
                found += _commit_concerns(command, text)
        if len(found) > _MAX_CONCERNS:
            why = f"it holds more than {_MAX_CONCERNS} sends. Split it into smaller calls"
            return [concern.of_kind(concern.UNREAD, why, text, cwd), *found]
    # A notification to the person can quote the words that they must type.
    if notices < len(commands):
        found += _carried_yes(text + " ".join(word for c in commands for word in c.words), cwd)
    return found


def _carried_yes(text: str, cwd: str) -> list[Concern]:
    codes = yes_words.codes_in(text)
    if codes:
        from builder_core.guards import approval

        if approval.any_pending(codes):
            why = "it carries the words of a yes that only the person can give"
            return [concern.of_kind(concern.WIDEN, why, text, cwd)]
    return []


def _mcp_concerns(call: Reading, text: str) -> list[Concern]:
    tool, cwd = call.tool, call.cwd
    name = tool.name.lower()
    readers = [tool.arguments[key] for key in _READER_FIELDS if key in tool.arguments]
    is_message = any(word in name for word in _MESSAGE_TOOL_WORDS) and len(readers) == 1
    has_copies = tool.arguments.get("cc") or tool.arguments.get("bcc")
    reader = readers[0] if is_message and isinstance(readers[0], str) and not has_copies else None
    sends = classify.of_tool(tool, cwd)
    found = [Concern(send, text, cwd, reader) for send in sends]
    if sends:
        from builder_core.guards import outgoing

        with Step(found, call):
            found += outgoing.of_arguments(tool.arguments, text, cwd)
            if any(send.files for send in sends):
                found += outgoing.of_command(Command([tool.name], cwd=cwd), sends, text)
    return found


def concerns(call: Reading, harness: str) -> list[Concern]:
    """`harness` is empty for the person's own terminal."""
    tool, cwd = call.tool, call.cwd
    text = "" if tool.kind == "shell" else payload.dumps(tool.arguments)
    found = _mcp_concerns(call, text) if tool.kind == "mcp" else []
    with Step(found, call):
        if widens := widening.of_paths(call.edits, cwd):
            found.append(concern.of_kind(concern.WIDEN, widens, text, cwd))
    if call.script:
        return found + _shell_concerns(call, harness)
    return found + _carried_yes(text, cwd) if tool.kind == "mcp" else found
