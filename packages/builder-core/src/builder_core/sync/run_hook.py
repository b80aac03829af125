"""`builder run-hook`: run one of a team's hook scripts, the same on each harness.

A plugin copy runs this, so it imports nothing else of sync, which needs pydantic.
"""

from __future__ import annotations

import argparse
import os
import re
import sys
from fnmatch import fnmatchcase
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, NamedTuple

from builder_core.commands import output
from builder_core.config import PACK
from builder_core.errors import BuilderError
from builder_core.harness import registry, scripts, surface
from builder_core.harness.events import Event, Tool, Verdict
from builder_core.harness.surface import Hooks
from builder_core.sync import answers
from builder_core.sync.answers import Answer
from builder_core.system import files, process
from builder_core.text import payload
from builder_core.text.quoting import one_line

if TYPE_CHECKING:
    from builder_core.harness.contract import Scripts

_BLOCK = 2
#: For `.builder/hook`: the harness is the script's own, so run the script directly.
_RUN_IT_YOURSELF = 3
_NOT_FOUND = 127
#: Harnesses cut or drop a longer text.
_MAX_BYTES = 9000
#: A JSON answer that is cut does not parse.
_MAX_READ = 4 * 1024 * 1024


class Script(NamedTuple):
    name: str
    command: str
    seconds: int
    written_for: Scripts | None = None


def _payload(event: Event, root: str, is_read: bool = False) -> dict[str, object]:
    tool = event.tool
    paths = [scripts.absolute(event, path) for path in ([tool.reads] if is_read else tool.paths)]
    fields: dict[str, object] = {
        "event": event.kind,
        "harness": event.harness,
        "session_id": event.session,
        "cwd": scripts.folder(event),
        "root": root,
    }
    if event.kind == "prompt":
        fields["prompt"] = event.prompt
    if event.kind.endswith("-tool"):
        kind, file = "read" if is_read else tool.kind, {"file_path": "".join(paths[:1])}
        known = {"shell": {"command": tool.command}, "edit": file, "read": file}
        fields.update(tool=kind, tool_name=tool.name, server=tool.server or None)
        fields.update(tool_input=known.get(kind, tool.arguments), paths=paths)
    if event.kind == "post-tool":
        fields["output"] = tool.output
    return fields


def _cut(text: str) -> str:
    return text.strip().encode()[:_MAX_BYTES].decode("utf-8", "ignore")


def _blocked(event: Event, form: Hooks, reason: str) -> Verdict:
    if event.kind == "stop" and event.stop_was_blocked:  # a second block could loop
        return Verdict(notice=reason)
    if event.kind not in form.blocks:
        return Verdict(context="" if event.kind == "stop" else reason, notice=reason)
    return Verdict(deny=reason) if event.kind == "pre-tool" else Verdict(block=reason)


def _start(script: Script, root: str, stdin: str) -> process.Result:
    """Through files, because a child that the script leaves running would keep a pipe open."""
    shell, env = "/bin/sh", dict(os.environ)
    if script.written_for:  # the harnesses' own shells take more than a plain sh does
        shell = process.which("bash", env) or shell
        env.update(dict.fromkeys(script.written_for.ROOT_VARIABLES, root))
    with TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as err:
        given.write(stdin.encode("utf-8", "replace"))
        given.seek(0)
        streams = [file.fileno() for file in (given, out, err)]
        child = process.Child([shell, "-c", script.command], streams, env=env, cwd=root)
        if (code := child.wait(script.seconds)) is None:
            child.end()
        said = [os.pread(file.fileno(), _MAX_READ, 0) for file in (out, err)]
    return process.Result(code, *(raw.decode("utf-8", "replace") for raw in said))


def _lacks_its_script(command: str, root: str, said: str) -> bool:
    """For a missing script, `sh`, `python` and `uv` exit 2, as a script does to block."""
    names = re.findall(r"[\w./-]+\.(?:sh|py)\b", command)
    is_gone = (name in said and not os.path.exists(os.path.join(root, name)) for name in names)
    return bool(re.search("(can't|cannot) open|Failed to spawn", said)) and any(is_gone)


def _lacks_pack(command: str, root: str) -> bool:
    return f"{PACK}/" in command and not os.path.isdir(os.path.join(root, PACK))


def _answer(event: Event, script: Script, root: str, fields: dict[str, Any]) -> Answer:
    """A script that fails blocks nothing, as in most harnesses. The person gets one line."""
    name, command, habits = script.name, script.command, script.written_for
    result = _start(script, root, payload.dumps(fields) + "\n")
    code, out, err = result.code, result.out, result.err
    if code is None:
        late = f"The hook {name} did not end in {script.seconds} s, so it had no effect."
        return Answer(notice=late)
    given = answers.read(out, event.kind)
    is_gone = code == _NOT_FOUND or (code == _BLOCK and _lacks_its_script(command, root, err))
    is_strict = habits and habits.FAILURE_DENIES and event.kind == "pre-tool"
    if given and given.block:
        return given
    if (code == _BLOCK or (code and is_strict)) and not is_gone:
        return Answer(block=err.strip() or out.strip() or answers.NO_REASON)
    if code:
        repair = "team install" if PACK in command else "sync"
        fix = f" Run `builder {repair}`." if is_gone else ""
        said = one_line(err).rstrip(".") or "no message"
        return Answer(notice=f"The hook {name} failed with exit {code}: {said}.{fix}")
    if given and given.rewrites:
        lost = f"The hook {name} changed the call, but here the call runs as the agent gave it."
        return given._replace(notice=lost)
    return given or Answer(context=out if not habits or event.kind in habits.PLAIN_TEXT else "")


def _verdict(
    event: Event, form: Hooks, root: str, script: Script, payloads: list[dict[str, Any]]
) -> Verdict:
    name, given = script.name, []
    if payloads and _lacks_pack(script.command, root):
        return Verdict(notice=f"The hook {name} needs the team's pack. Run `builder team install`.")
    for fields in payloads:
        given.append(_answer(event, script, root, fields))
        if given[-1].block and event.kind == "pre-tool":
            break

    def said(part: str) -> str:
        return _cut("\n".join(dict.fromkeys(getattr(one, part).strip() for one in given)))

    if said("block"):
        return _blocked(event, form, f"Blocked by the hook {name}: {said('block')}")
    if said("ask"):
        reason = f"The hook {name} wants a person's yes: {said('ask')}"
        if registry.has_plugin(event.harness) and registry.adapter(event.harness).ASKS:
            return Verdict(hold=reason)
        return Verdict(deny=f"{reason}\nThis harness cannot ask, so leave the call to the person.")
    return Verdict(context="" if event.kind == "stop" else said("context"), notice=said("notice"))


def run_script(
    event: Event, form: Hooks, root: str, name: str, command: str, seconds: int
) -> Verdict:
    """Run a command with builder's own payload."""
    return _verdict(event, form, root, Script(name, command, seconds), [_payload(event, root)])


def _is_for(wanted: str | None, tool: Tool) -> bool:
    if not wanted or "/" not in wanted:
        return wanted in (None, tool.kind) or (wanted == "read" and bool(tool.reads))
    # One harness names no server, and one gives each hyphen as an underscore.
    texts = (*wanted.split("/", 1), tool.server, tool.name)
    server, name, its_server, its_name = (text.lower().replace("-", "_") for text in texts)
    is_there = not its_server or fnmatchcase(its_server, server)
    return tool.kind == "mcp" and is_there and fnmatchcase(its_name, name)


def _tool(text: str) -> str:
    if text not in surface.TOOLS and not re.fullmatch(surface.NAMED_TOOL, text):
        raise argparse.ArgumentTypeError(f"give one of {', '.join(surface.TOOLS)} or SERVER/TOOL")
    return text


def _payloads(event: Event, root: str, options: argparse.Namespace) -> list[dict[str, Any]]:
    if not options.written_for:
        is_wanted = _is_for(options.tool, event.tool)
        return [_payload(event, root, options.tool == "read")] if is_wanted else []
    habits, own = registry.scripts(options.written_for), registry.surface(options.written_for)
    if not (habits and own):
        raise BuilderError(
            f"builder cannot give the payload of {options.written_for!r}.",
            "Install its adapter package, or upgrade builder.",
        )
    on = options.on or own.hooks.events[event.kind]
    try:
        return habits.payloads(event, on, options.matcher, root)
    except re.error as error:
        raise BuilderError(f"The matcher is no pattern: {error}.", "Correct it.") from error


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("harness", help="the harness whose file has the entry")
    parser.add_argument("event", choices=surface.EVENTS)
    parser.add_argument("name", help="the hook's name in builder.json")
    parser.add_argument("--tool", type=_tool, help="as in builder.json. Default: each tool")
    parser.add_argument("--written-for", metavar="HARNESS", help="whose payload the script reads")
    parser.add_argument("--on", metavar="EVENT", help="that harness's own name of the event")
    parser.add_argument("--matcher", default="", help="that harness's own matcher")
    parser.add_argument(
        "--not-for", action="append", default=[], metavar="HARNESS", help="it has its own entry"
    )
    parser.add_argument(
        "--timeout", type=output.count, default=30, metavar="SECONDS", help="default: 30"
    )
    parser.add_argument("--run", dest="script", required=True, metavar="COMMAND", help="shell text")
    parser.add_argument("--root", default=".", help="the repository's root")


def _has_own_entry(path: str, harness: str, options: argparse.Namespace) -> bool:
    mark = surface.hook_mark(harness, options.event, options.name)
    is_wired = os.path.isfile(path) and payload.dumps(mark)[1:-1] in files.read(path)
    return is_wired or harness in options.not_for


def run(options: argparse.Namespace) -> int:
    (wired,) = registry.select([options.harness], needs_plugin=False)
    try:
        fields = payload.decode(sys.stdin.buffer.read())
    except ValueError as error:
        raise BuilderError(
            f"The hook {options.name} got no payload: {error}.", "Give the harness's JSON on stdin."
        ) from error
    adapter = registry.sender(wired, fields) or wired
    root, verdict = os.path.realpath(options.root), Verdict()
    if adapter.NAME == wired.NAME == options.written_for and not _lacks_pack(options.script, root):
        return _RUN_IT_YOURSELF
    event = adapter.parse(options.event, fields)
    event.harness, event.cwd = adapter.NAME, event.cwd or os.getcwd()
    known = adapter if registry.has_part(adapter.NAME, "surface") else wired
    if not (found := registry.surface(known.NAME)):
        raise BuilderError(f"{known.TITLE} has no project files.", "Name another harness.")
    form, path = found.hooks, os.path.join(root, found.hooks.file)
    is_repeat = known is not wired and _has_own_entry(path, known.NAME, options)
    if options.name == surface.PERMISSIONS_HOOK and not is_repeat:
        from builder_core.guards import permissions

        verdict = permissions.answer(event, wired.NAME, root)
    elif not is_repeat:
        habits = registry.scripts(options.written_for or "")
        script = Script(options.name, options.script, options.timeout, habits)
        verdict = _verdict(event, form, root, script, _payloads(event, root, options))
    if verdict.notice:  # for a harness whose answer has no place for it
        print(verdict.notice, file=sys.stderr)
    if answer := adapter.render(event, verdict):
        print(answer)
    return 0
