"""Find each concern in one tool call. For a call with none, this opens no database."""

from __future__ import annotations

import os

from builder_core.guards import concern, widening, writes, yes_words
from builder_core.guards.classifier import classify
from builder_core.guards.concern import Concern
from builder_core.guards.retargets import Retargets
from builder_core.harness.events import Tool
from builder_core.system import paths
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.shell.command import Command

_MAX_CONCERNS = 100
_MAX_WRITES = 1000
_COMMITTERS = ("git", "gh", "glab")
_LAUNCHERS = ("tmux", "screen", "ssh-agent", "concurrently")
_STARTS_ONE = ("subprocess", "child_process", "system(", "popen(")
_SHELL_TOOL_WORDS = ("bash", "shell", "terminal", "exec", "command", "process")
_MESSAGE_TOOL_WORDS = ("send", "post", "reply")
_READER_FIELDS = ("channel", "channel_id", "channel_name", "room", "to", "recipient")


class Caller:
    def __init__(self, cwd: str, session: tuple[str, str] | None) -> None:
        self.cwd = cwd
        #: The harness and the id of the agent session, if there is one.
        self.session = session


def _with_launched(commands: list[Command], levels: int = 3) -> list[Command]:
    found = []
    for command in commands:
        found.append(command)
        is_code = command.program.startswith(("python", "node", "ruby", "perl", "bun"))
        code = " ".join([*command.words, command.stdin or ""]) if is_code else ""
        if levels and (command.program in _LAUNCHERS or any(sign in code for sign in _STARTS_ONE)):
            from builder_core.guards.classifier import launched

            found += _with_launched(launched.commands(command), levels - 1)
        elif widening.is_builder(command) and command.words[1:3] == ["ticket", "handback"]:
            from builder_core.tickets import push

            found += push.of_handback(command.words[3:], command.cwd or "/")
    return found


def _commit_concerns(command: Command, text: str) -> list[Concern]:
    from builder_core.guards import commits

    found = []
    skipped = commits.skipped_hook(command)
    if skipped:
        found.append(
            concern.of_kind(concern.SKIP_HOOK, f"it skips a git hook: {skipped}", text, command.cwd)
        )
    for what, subject, folder in commits.subjects(command):
        from builder_core.config import Project

        if folder and Project(folder).has_conventional_commits():
            from builder_core.text import conventional

            problem = conventional.problem(subject, Project(folder).markers().kinds)
            if problem:
                why = f"builder.json asks for a conventional {what}. {problem}"
                found.append(concern.of_kind(concern.REFUSED, why, text, folder))
    return found


def _shell_concerns(text: str, cwd: str, caller: Caller) -> list[Concern]:
    from builder_core.shell import reader

    known = {n: os.environ[n] for n in ("HOME", "XDG_CONFIG_HOME") if n in os.environ}
    try:
        commands = reader.read(text, cwd, {**known, "BUILDER_HOME": paths.home()})
    except reader.UnreadableError as error:
        return [concern.of_kind(concern.UNREAD, str(error).rstrip("."), text, cwd)]
    found = _ticket_concerns(writes.of(commands), caller)
    watch = widening.Watch()
    earlier = Retargets()
    for command in _with_launched(commands):
        earlier.prepare(command)
        sends = earlier.check(classify.of_command(command), command)
        if widening.is_builder(command) and command.words[1:2] == ["ticket"]:
            from builder_core.tickets import own_sends

            sends = own_sends.of(command, caller.session[0] if caller.session else "")
        if sends:
            from builder_core.guards import outgoing, scope

            found += [scope.concern_of(send, command, text) for send in sends]
            found += outgoing.of_command(command, sends, text)
        widens = watch.of(command)
        if widens:
            found.append(concern.of_kind(concern.WIDEN, widens, text, cwd))
        if command.program in _COMMITTERS:
            found += _commit_concerns(command, text)
            earlier.add(command)
        if len(found) > _MAX_CONCERNS:
            why = f"it holds more than {_MAX_CONCERNS} sends. Split it into smaller calls"
            return [concern.of_kind(concern.UNREAD, why, text, cwd), *found]
    # A notification to the person can quote the words that they must type.
    if not all(widening.is_builder(c) and c.words[1:3] == ["reach", "person"] for c in commands):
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


def _mcp_concerns(tool: Tool, caller: Caller) -> list[Concern]:
    cwd, name, text = caller.cwd, tool.name.lower(), payload.dumps(tool.arguments)
    readers = [tool.arguments[key] for key in _READER_FIELDS if key in tool.arguments]
    is_message = any(word in name for word in _MESSAGE_TOOL_WORDS) and len(readers) == 1
    has_copies = tool.arguments.get("cc") or tool.arguments.get("bcc")
    reader = readers[0] if is_message and isinstance(readers[0], str) and not has_copies else None
    sends = classify.of_mcp(tool.server, tool.name, tool.arguments)
    found = [Concern(send, text, cwd, reader) for send in sends]
    if sends:
        from builder_core.guards import outgoing

        found += outgoing.of_arguments(tool.arguments, text, cwd)
    script = payload.text(tool.arguments, "command") or payload.text(tool.arguments, "cmd")
    if script and any(word in name for word in _SHELL_TOOL_WORDS):
        return found + _shell_concerns(script, cwd, caller)
    if any(word in name for word in ("write", "edit", "move", "delete")):
        places = [payload.text(tool.arguments, key) for key in ("path", "file_path", "destination")]
        found += _edit_concerns([place for place in places if place], text, caller)
    return found + _carried_yes(text, cwd)


def _edit_concerns(names: list[str], text: str, caller: Caller) -> list[Concern]:
    widens = widening.of_paths(names, caller.cwd)
    if widens:
        return [concern.of_kind(concern.WIDEN, widens, text, caller.cwd)]
    return _ticket_concerns(
        [writes.Write(os.path.join(caller.cwd, name)) for name in names], caller
    )


def _ticket_concerns(found: list[writes.Write], caller: Caller) -> list[Concern]:
    for write in found[:_MAX_WRITES]:
        from builder_core.tickets import writer

        if "\0" not in write.path:
            why = writer.refusal(
                write.path, caller.cwd, caller.session, commits_on=write.commits_on
            )
            if why:
                return [concern.of_kind(concern.REFUSED, why, "", caller.cwd)]
    return []


def concerns(tool: Tool, cwd: str, session: tuple[str, str] | None = None) -> list[Concern]:
    """With a session, its first write in a ticket's worktree makes it that ticket's writer."""
    caller = Caller(cwd, session)
    if tool.kind == "shell":
        return _shell_concerns(tool.command, os.path.normpath(os.path.join(cwd, tool.cwd)), caller)
    if tool.kind == "mcp":
        return _mcp_concerns(tool, caller)
    if tool.kind == "edit":
        return _edit_concerns(tool.paths, payload.dumps(tool.arguments), caller)
    return []
