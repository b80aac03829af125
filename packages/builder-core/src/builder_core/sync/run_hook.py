"""`builder run-hook`: run one of a team's hook scripts, the same on each harness.

A plugin copy runs this, so it imports nothing else of sync, which needs pydantic.
"""

from __future__ import annotations

import argparse
import os
import re
import sys
from tempfile import TemporaryFile

from builder_core.commands import output
from builder_core.config import PACK
from builder_core.errors import BuilderError
from builder_core.harness import registry, surface
from builder_core.harness.events import Event, Verdict
from builder_core.harness.surface import Hooks
from builder_core.system import files, process
from builder_core.text import payload
from builder_core.text.quoting import one_line

_BLOCK = 2
_NOT_FOUND = 127
#: Harnesses cut or drop a longer text.
_MAX_BYTES = 9000


def _payload(event: Event, root: str) -> dict[str, object]:
    tool = event.tool
    cwd = os.path.normpath(os.path.join(event.cwd, tool.cwd))
    paths = [os.path.normpath(os.path.join(cwd, path)) for path in tool.paths]
    fields: dict[str, object] = {
        "event": event.kind,
        "harness": event.harness,
        "session_id": event.session,
        "cwd": cwd,
        "root": root,
    }
    if event.kind == "prompt":
        fields["prompt"] = event.prompt
    if event.kind.endswith("-tool"):
        known = {"shell": {"command": tool.command}, "edit": {"file_path": "".join(paths[:1])}}
        fields.update(tool=tool.kind, tool_name=tool.name, server=tool.server or None)
        fields.update(tool_input=known.get(tool.kind, tool.arguments), paths=paths)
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


def _start(command: str, root: str, stdin: str, seconds: int) -> process.Result:
    """Through files, because a child that the script leaves running would keep a pipe open."""
    with TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as err:
        given.write(stdin.encode("utf-8", "replace"))
        given.seek(0)
        streams = [file.fileno() for file in (given, out, err)]
        child = process.Child(["/bin/sh", "-c", command], streams, cwd=root)
        if (code := child.wait(seconds)) is None:
            child.end()
        said = [os.pread(file.fileno(), 10 * _MAX_BYTES, 0) for file in (out, err)]
    return process.Result(code, *(raw.decode("utf-8", "replace") for raw in said))


def _lacks_its_script(command: str, root: str, said: str) -> bool:
    """For a missing script, `sh`, `python` and `uv` exit 2, as a script does to block."""
    names = re.findall(r"[\w./-]+\.(?:sh|py)\b", command)
    is_gone = (name in said and not os.path.exists(os.path.join(root, name)) for name in names)
    return bool(re.search("(can't|cannot) open|Failed to spawn", said)) and any(is_gone)


def run_script(
    event: Event, form: Hooks, root: str, name: str, command: str, seconds: int
) -> Verdict:
    """A script that fails blocks nothing, as in each harness. The person gets one line."""
    if f"{PACK}/" in command and not os.path.isdir(os.path.join(root, PACK)):
        return Verdict(notice=f"The hook {name} needs the team's pack. Run `builder team install`.")
    result = _start(command, root, payload.dumps(_payload(event, root)) + "\n", seconds)
    code, out, err = result.code, result.out, result.err
    if code is None:
        return Verdict(notice=f"The hook {name} did not end in {seconds} s, so it had no effect.")
    is_gone = code == _NOT_FOUND or (code == _BLOCK and _lacks_its_script(command, root, err))
    if code == _BLOCK and not is_gone:
        said = _cut(err) or _cut(out) or "It gave no reason."
        return _blocked(event, form, f"Blocked by the hook {name}: {said}")
    if code:
        repair = "team install" if PACK in command else "sync"
        fix = f" Run `builder {repair}`." if is_gone else ""
        said = one_line(err).rstrip(".") or "no message"
        return Verdict(notice=f"The hook {name} failed with exit {code}: {said}.{fix}")
    return Verdict(context="" if event.kind == "stop" else _cut(out))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("harness", help="the harness whose file has the entry")
    parser.add_argument("event", choices=surface.EVENTS)
    parser.add_argument("name", help="the hook's name in builder.json")
    parser.add_argument("--tool", choices=surface.TOOLS, help="default: each tool")
    parser.add_argument(
        "--timeout", type=output.count, default=30, metavar="SECONDS", help="default: 30"
    )
    parser.add_argument("--run", dest="script", required=True, metavar="COMMAND", help="shell text")
    parser.add_argument("--root", default=".", help="the repository's root")


def _has_own_entry(path: str, harness: str, options: argparse.Namespace) -> bool:
    mark = surface.hook_mark(harness, options.event, options.name)
    return os.path.isfile(path) and payload.dumps(mark)[1:-1] in files.read(path)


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
    event = adapter.parse(options.event, fields)
    event.harness, event.cwd = adapter.NAME, event.cwd or os.getcwd()
    known = adapter if registry.has_part(adapter.NAME, "surface") else wired
    if not (found := registry.surface(known.NAME)):
        raise BuilderError(f"{known.TITLE} has no project files.", "Name another harness.")
    form, path = found.hooks, os.path.join(root, found.hooks.file)
    is_repeat = known is not wired and _has_own_entry(path, known.NAME, options)
    if not is_repeat and options.tool in (None, event.tool.kind):
        verdict = run_script(event, form, root, options.name, options.script, options.timeout)
    if verdict.notice:  # for a harness whose answer has no place for it
        print(verdict.notice, file=sys.stderr)
    if answer := adapter.render(event, verdict):
        print(answer)
    return 0
