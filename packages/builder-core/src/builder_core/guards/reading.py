"""Read a tool call once, for each feature: the commands that it runs, and where it writes."""

from __future__ import annotations

import os

from builder_core.harness.events import Tool, as_inline
from builder_core.shell.command import Command
from builder_core.system import paths
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:  # only a call that names builder loads its table
    from builder_core.commands.effects import OwnCall

BUILDER = ("builder", "builder_core", "builder_core.cli")
_MAX_WRITES = 1000
_MAX_LEVELS = 3
_LAUNCHERS = ("tmux", "screen", "ssh-agent", "concurrently", "pwsh", "powershell", "cmd")
_INTERPRETERS = ("python", "node", "ruby", "perl", "bun", "deno", "php", "awk", "gawk", "mawk")
_STARTS_ONE = (
    *("subprocess", "child_process", "system(", "system (", "popen("),
    *("execSync(", "spawnSync(", '| "', "getline"),
)
_REPL_WORDS = frozenset(("repl", "exec", "execute", "run", "eval", "evaluate", "js", "python"))
_SHELL_TOOL_WORDS = ("bash", "shell", "terminal", "exec", "command", "process")
_EDIT_TOOL_WORDS = ("write", "edit", "move", "delete")
_COMMITS = frozenset(["commit", "merge", "cherry-pick", "revert", "am", "pull"])
_GIT_WRITES = _COMMITS | frozenset(
    """
    add apply checkout clean mv rebase reset restore rm stash switch update-index update-ref
    """.split()  # noqa: SIM905
)
_ONLY_LOOK = ("list", "show", "--dry-run", "--check", "--help", "--stat")
_CHANGE_ALL = ("rm", "mv", "touch", "tee", "truncate")


class Write:
    def __init__(self, path: str, commits_on: str | None = None) -> None:
        self.path = path
        #: For a commit: the branch that the same call switches to first, or else empty.
        self.commits_on = commits_on


def _edited(command: Command) -> list[str]:
    names = [word for word in command.words[1:] if not word.startswith("-")]
    if command.program in _CHANGE_ALL:
        return names
    is_in_place = command.program in ("sed", "perl") and any(
        word.startswith(("-i", "-pi", "--in-place")) for word in command.words
    )
    return names[-1:] if is_in_place or command.program == "cp" else []


def writes_of(commands: list[Command]) -> list[Write]:
    found = []
    switched: dict[str, str] = {}
    for command in commands:
        for name in (*command.writes, *_edited(command)):
            if (
                type(name) is str
                and not name.startswith("/dev/")
                and (command.cwd or name[:1] == "/")
            ):
                found.append(Write(os.path.join(command.cwd or "/", name)))
        if command.program != "git":
            continue
        from builder_core.guards.classifier.git.call import Call

        call = Call(command)
        folder = call.git_folder or call.folder
        if (
            folder is None
            or call.verb not in _GIT_WRITES
            or set(call.arguments[:1]) & set(_ONLY_LOOK)
        ):
            continue
        found.append(Write(folder, switched.get(folder, "") if call.verb in _COMMITS else None))
        names = [word for word in call.arguments if not word.startswith("-")]
        is_file = "--" in call.arguments or (
            names and os.path.lexists(os.path.join(folder, names[0]))
        )
        if names and (call.verb == "switch" or (call.verb == "checkout" and not is_file)):
            switched[folder] = names[0]
    return found


def _repl_script(tool: Tool) -> str:
    """The shell text that stands for the code of an MCP tool, if the tool runs it."""
    code = payload.text(tool.arguments, "code") or payload.text(tool.arguments, "script")
    if not code:
        return ""
    from builder_core.guards.classifier.verbs import parts

    if _REPL_WORDS.isdisjoint(parts(tool.name[:200])) and "repl" not in parts(tool.server[:200]):
        return ""
    is_shell = payload.text(tool.arguments, "language").lower() in ("bash", "sh", "shell", "zsh")
    return code if is_shell else as_inline(code)


class Reading:
    def __init__(self, tool: Tool, cwd: str) -> None:
        self.tool = tool
        #: The folder of the call, and its shell text, which an MCP tool can have too.
        self.cwd, self.script = cwd, ""
        #: The files that an edit tool names.
        self.edits = tool.paths if tool.kind == "edit" else []
        #: Each command that can run, with those that a launcher or builder itself starts.
        self.commands: list[Command] = []
        #: What each of builder's own commands among them does.
        self.own: dict[Command, OwnCall] = {}
        #: Why the shell text cannot be read. The commands are then those that can be seen.
        self.problem: str | None = None
        #: The cause of each error that a feature met in this call.
        self.faults: list[str] = []
        if tool.kind == "shell":
            self.cwd, self.script = os.path.normpath(os.path.join(cwd, tool.cwd)), tool.command
        elif tool.kind == "mcp":
            self.script = "".join(self._arguments(_SHELL_TOOL_WORDS, "command", "cmd")[:1])
            self.script = self.script or _repl_script(tool)
            self.edits = self._arguments(_EDIT_TOOL_WORDS, "path", "file_path", "destination")
        if self.script:
            self._read()

    def _arguments(self, signs: tuple[str, ...], *keys: str) -> list[str]:
        if not any(sign in self.tool.name.lower() for sign in signs):
            return []
        return [text for key in keys if (text := payload.text(self.tool.arguments, key))]

    def _read(self) -> None:
        from builder_core.shell import reader

        known = {n: os.environ[n] for n in ("HOME", "XDG_CONFIG_HOME") if n in os.environ}
        known["BUILDER_HOME"] = paths.home()
        try:
            commands = reader.read(self.script, self.cwd, known)
        except reader.UnreadableError as error:
            from builder_core.shell import partial

            self.problem = str(error).rstrip(".")
            commands = partial.commands(self.script, self.cwd, known)
        for command in commands:
            try:
                self._add([command])
            except reader.UnreadableError as error:
                self.problem = self.problem or str(error).rstrip(".")

    def _add(self, commands: list[Command], level: int = 0) -> None:
        for command in commands:
            self.commands.append(command)
            is_code = command.program.startswith(_INTERPRETERS)
            code = " ".join([*command.words, command.stdin or ""]) if is_code else ""
            launches = command.program in _LAUNCHERS or any(sign in code for sign in _STARTS_ONE)
            if command.program in BUILDER:
                from builder_core.commands.effects import OwnCall
                from builder_core.shell.limits import UnreadableError

                self.own[command] = OwnCall(command)
                inner = self.own[command].runs()
                if inner and level > _MAX_LEVELS:
                    raise UnreadableError("builder runs itself too often.", "Run the last command.")
                self._add(inner, level + 1)
            elif launches and level < _MAX_LEVELS:
                from builder_core.guards.classifier import launched

                self._add(launched.commands(command), level + 1)

    def writes(self) -> list[Write]:
        edits = [Write(os.path.join(self.cwd, name)) for name in self.edits]
        return [w for w in edits + writes_of(self.commands) if "\0" not in w.path][:_MAX_WRITES]
