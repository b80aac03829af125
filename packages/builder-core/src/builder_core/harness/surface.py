"""The files in a repository that a harness reads, as data. `builder sync` writes them.

An adapter gives them as `SURFACE` in its `surface.py`. Paths start at the repository's root.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

#: What a team's hook can answer, and the kinds of tool that it can ask for.
EVENTS = ("session-start", "prompt", "pre-tool", "post-tool", "stop")
TOOLS = ("shell", "edit", "read", "mcp")
#: One MCP tool, as SERVER/TOOL. A star stands for any text.
NAMED_TOOL = r"[\w*][\w.*-]*/[\w.*-]+"
#: The kinds of thing of which each is one file, by their keys in builder.json.
PAGES = ("scoped_rules", "subagents", "commands")
#: The script that each of those hooks starts with.
RUNNER = ".builder/hook"
#: The hook that holds the permissions. No hook in builder.json can have this name.
PERMISSIONS_HOOK = ".permissions"


def hook_mark(harness: str, event: str, name: str) -> str:
    """The part of a hook's command that shows whose entry it is."""
    return f'{RUNNER}" {harness} {event} {name} '


class Hooks(NamedTuple):
    file: str
    #: The harness's name for each of `EVENTS` that it has.
    events: dict[str, str]
    #: The events at which it obeys a block, and those at which a hook's text reaches the agent.
    blocks: tuple[str, ...]
    informs: tuple[str, ...]
    #: Its matcher for each of `TOOLS`. With or without one, builder also filters by tool.
    matchers: dict[str, str]
    #: What the person must do before the hooks run.
    trust: str = ""
    #: The object that has one list for each event.
    key: tuple[str, ...] = ("hooks",)
    #: The events whose list holds groups, `{"matcher", "hooks": [handler]}`, and not handlers.
    grouped: tuple[str, ...] = ()
    #: Fixed members of each handler, and of the file's top level.
    handler: tuple[tuple[str, object], ...] = (("type", "command"),)
    header: tuple[tuple[str, object], ...] = ()
    #: For a harness with no hooks file: a template in the adapter's package. `file` is then that
    #: text, with a JSON list in place of `[/* hooks */]`.
    template: str = ""
    #: The variable with the session's first folder, where a hook can start in another.
    folder_variable: str = ""
    #: It denies a call when a pre-tool hook fails with any exit code.
    denies_on_failure: bool = False
    #: The SHA-256 of each template of an earlier release, and what a file from it lacks.
    earlier_templates: tuple[tuple[str, str], ...] = ()
    #: For `builder init`: globs of its other files with hooks, and other harnesses' that it runs.
    other_files: tuple[str, ...] = ()
    borrowed: tuple[str, ...] = ()
    #: Its second name for a key of a handler, with the usual one.
    aliases: tuple[tuple[str, str], ...] = ()
    #: The member of the file's top level that turns each hook off.
    off_switch: str = ""


class Mcp(NamedTuple):
    #: builder uses the last that exists, else the first. The ending gives the format.
    files: tuple[str, ...]
    #: The object that has one member for each server.
    key: tuple[str, ...]
    #: How a text names the variable NAME. Empty if the harness expands nothing.
    reference: str
    #: Fixed members of each kind of server.
    stdio: tuple[tuple[str, object], ...] = ()
    http: tuple[tuple[str, object], ...] = ()
    #: Its name for each field. With no `args`, the command is one list.
    args: str = "args"
    env: str = "env"
    url: str = "url"
    headers: str = "headers"
    #: For a harness that expands nothing: its fields that take the name of a variable.
    env_names: str = ""
    header_names: str = ""
    bearer_name: str = ""
    #: Fixed members of the file's top level.
    header: tuple[tuple[str, object], ...] = ()
    #: How a text names the repository's root.
    root: str = ""
    #: Fixed members of a server that speaks SSE. None if the harness has no such transport.
    sse: tuple[tuple[str, object], ...] | None = None
    #: It expands `${NAME:-default}`.
    has_defaults: bool = False


class Guidance(NamedTuple):
    #: For a harness that does not read AGENTS.md: its own file, and the line that includes it.
    file: str = ""
    bridge: str = ""
    #: A file that it reads only while there is no AGENTS.md.
    fallback: str = ""
    #: The person's own notes, which git ignores.
    personal: str = ""
    #: A file that it reads in place of AGENTS.md. builder puts the personal notes there.
    override: str = ""
    #: It cuts longer guidance, with no message.
    limit_bytes: int | None = None
    #: A second file and line as `file` and `bridge`. No other harness reads that one.
    aside: tuple[str, str] = ("", "")
    #: Files that it reads beside AGENTS.md, with what they include. Equal ones count once.
    also: tuple[str, ...] = ()
    #: A list in its MCP file that names more files to read.
    more: tuple[str, ...] = ()


class Pages(NamedTuple):
    """A folder with one file for each rule, subagent or command. A member's value is YAML."""

    folder: str
    ending: str = ".md"
    #: Which of "name" and "description" it takes, and its fixed members.
    fields: tuple[str, ...] = ("description",)
    fixed: tuple[tuple[str, str], ...] = ()
    #: For a rule: the key of its paths, as a "list", or with commas as a "text" or "bare".
    paths: str = ""
    paths_style: str = "list"
    #: The members of a rule for each file, and of a subagent that cannot edit.
    always: tuple[tuple[str, str], ...] = ()
    read_only: tuple[tuple[str, str], ...] = ()
    #: For a TOML file: the key of the text.
    body: str = ""
    #: It gets each other field of a source that is in no harness's folder.
    keeps_rest: bool = False
    #: More folders that it reads, and those that only `builder init` looks in.
    also: tuple[str, ...] = ()
    others: tuple[str, ...] = ()

    @property
    def folders(self) -> tuple[str, ...]:
        return (self.folder, *self.also)

    @property
    def sources(self) -> tuple[str, ...]:
        return (*self.folders, *self.others)


class Permissions(NamedTuple):
    """Its own form for deny and ask entries. builder's hook holds each one that it can miss."""

    #: builder uses the last that exists, else the first.
    files: tuple[str, ...]
    #: "lists": `{"deny": ["Tool(pattern)"]}`. "table": `{"tool": {"pattern": "deny"}}`, where the
    #: last match wins. "prefixes": `prefix_rule` calls, in each such file of that folder.
    shape: str
    key: str = ""
    #: For each of its tools: "commands", "read" or "edit". It accepts an idle one, to no effect.
    tools: tuple[tuple[str, str], ...] = ()
    idle_tools: tuple[tuple[str, str], ...] = ()
    #: It holds each entry itself, so it needs no hook.
    is_whole: bool = False
    #: A regular expression for the shell text in which it sees no command.
    blind_to: str = ""
    #: False for a form that builder only imports.
    is_written: bool = True
    #: A command's pattern is PROGRAM or PROGRAM:ARGUMENTS.
    names_programs: bool = False


class PluginCommands(NamedTuple):
    """How the bootstrap finds and installs the plugin, on a machine that has no builder yet."""

    #: A command that prints JSON rows and uses no network, and the members of builder's row.
    #: A plugin's row also has `version` and `enabled`.
    plugins: tuple[tuple[str, ...], dict[str, object]]
    marketplaces: tuple[tuple[str, ...], dict[str, object]]
    #: Format strings for the source in a marketplace's row. The first that fits counts.
    sources: tuple[str, ...]
    #: A word can hold `{url}` and `{ref}`.
    install: tuple[tuple[str, ...], ...]
    #: Removes builder's marketplace.
    remove: tuple[str, ...]
    #: The file with the version, in builder's repository.
    manifest: str
    #: The variable that names the harness's config folder, and its default.
    config_folder: tuple[str, str]
    #: In that folder: a glob of the installed copies, each named by its version.
    copies: str
    #: The files on which the lists depend, in that folder and in the repository.
    user_files: tuple[str, ...]
    project_files: tuple[str, ...]
    #: A pattern that one of those files has if the plugin is disabled, even before an install.
    disabled: str
    #: The member that ties a plugin's row to one project.
    project_key: str = ""


class Surface(NamedTuple):
    hooks: Hooks
    mcp: Mcp
    guidance: Guidance
    skills: str
    #: Why builder writes these files only when builder.json has `"experimental": true`.
    experimental: str = ""
    #: For a harness that can have the bootstrap.
    plugin: PluginCommands | None = None
    #: For each of `PAGES` that it has.
    pages: Mapping[str, Pages] = {}
    permissions: Permissions | None = None
    #: Other folders whose skills it loads.
    other_skills: tuple[str, ...] = ()
    #: Other files with servers. `builder init` reads them, and sync never writes them.
    other_mcp: tuple[Mcp, ...] = ()
