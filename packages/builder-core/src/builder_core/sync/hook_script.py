"""Run one of a team's hook scripts, and turn what it says into a verdict."""

from __future__ import annotations

import os
import re
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, NamedTuple

from builder_core.config import PACK
from builder_core.harness import registry, scripts
from builder_core.harness.events import Event, Verdict
from builder_core.harness.surface import Hooks
from builder_core.sync import answers
from builder_core.sync.answers import Answer
from builder_core.system import process
from builder_core.text import payload
from builder_core.text.quoting import one_line

if TYPE_CHECKING:
    from builder_core.harness.contract import Scripts

_BLOCK = 2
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


def payload_of(event: Event, root: str, is_read: bool = False) -> dict[str, object]:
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


def lacks_pack(command: str, root: str) -> bool:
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


def verdict(
    event: Event, form: Hooks, root: str, script: Script, payloads: list[dict[str, Any]]
) -> Verdict:
    name, given = script.name, []
    if payloads and lacks_pack(script.command, root):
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
