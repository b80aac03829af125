"""Run one of a team's hook scripts: an event in, a verdict out, the same on each harness."""

from __future__ import annotations

import os

from builder_core.basics import payload, programs
from builder_core.basics.errors import BuilderError
from builder_core.basics.events import Event, Verdict
from builder_core.basics.project import PACK
from builder_core.basics.quoting import one_line
from builder_core.basics.surface import Hooks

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


def run(event: Event, form: Hooks, root: str, name: str, command: str, seconds: int) -> Verdict:
    """A script that fails blocks nothing, as in each harness. The person gets one line."""
    if f"{PACK}/" in command and not os.path.isdir(os.path.join(root, PACK)):
        # For a missing script, `sh` and `python` exit 2, which would block.
        return Verdict(notice=f"The hook {name} needs the team's pack. Run `builder team install`.")
    stdin = payload.dumps(_payload(event, root)) + "\n"
    try:
        result = programs.run(["/bin/sh", "-c", command], timeout=seconds, cwd=root, stdin=stdin)
    except BuilderError:
        return Verdict(notice=f"The hook {name} did not end in {seconds} s, so it had no effect.")
    if result.returncode == _BLOCK:
        said = _cut(result.stderr) or _cut(result.stdout) or "It gave no reason."
        return _blocked(event, form, f"Blocked by the hook {name}: {said}")
    if result.returncode:
        repair = "team install" if PACK in command else "sync --check"
        fix = f" Run `builder {repair}`." if result.returncode == _NOT_FOUND else ""
        said = one_line(result.stderr).rstrip(".") or "no message"
        return Verdict(notice=f"The hook {name} failed with exit {result.returncode}: {said}.{fix}")
    return Verdict(context="" if event.kind == "stop" else _cut(result.stdout))
