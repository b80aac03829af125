"""Run one of a team's hook scripts: an event in, a verdict out, the same on each harness."""

from __future__ import annotations

import os
import re
import signal
import subprocess
from tempfile import TemporaryFile
from threading import Thread

from builder_core.basics import payload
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


def _start(command: str, root: str, stdin: str, seconds: int) -> tuple[int, str, str]:
    """Through files, because a child that the script leaves running would keep a pipe open."""
    with TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as err:
        given.write(stdin.encode("utf-8", "replace"))
        given.seek(0)
        words = ["/bin/sh", "-c", command]
        process = subprocess.Popen(
            words, cwd=root, stdin=given, stdout=out, stderr=err, start_new_session=True
        )
        waiter = Thread(target=process.wait, daemon=True)  # with a time limit, `wait` polls
        waiter.start()
        waiter.join(seconds)
        if (code := process.returncode) is None:
            os.killpg(process.pid, signal.SIGKILL)
            raise subprocess.TimeoutExpired(command, seconds)
        said = [os.pread(file.fileno(), 10 * _MAX_BYTES, 0) for file in (out, err)]
    return code, said[0].decode("utf-8", "replace"), said[1].decode("utf-8", "replace")


def _lacks_its_script(command: str, root: str, said: str) -> bool:
    """For a missing script, `sh`, `python` and `uv` exit 2, as a script does to block."""
    names = re.findall(r"[\w./-]+\.(?:sh|py)\b", command)
    is_gone = (name in said and not os.path.exists(os.path.join(root, name)) for name in names)
    return bool(re.search("(can't|cannot) open|Failed to spawn", said)) and any(is_gone)


def run(event: Event, form: Hooks, root: str, name: str, command: str, seconds: int) -> Verdict:
    """A script that fails blocks nothing, as in each harness. The person gets one line."""
    if f"{PACK}/" in command and not os.path.isdir(os.path.join(root, PACK)):
        return Verdict(notice=f"The hook {name} needs the team's pack. Run `builder team install`.")
    stdin = payload.dumps(_payload(event, root)) + "\n"
    try:
        code, out, err = _start(command, root, stdin, seconds)
    except subprocess.TimeoutExpired:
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
