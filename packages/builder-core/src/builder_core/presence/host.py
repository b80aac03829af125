"""The process that holds an agent session, and whether it still does."""

from __future__ import annotations

import os
import time

from builder_core.harness import registry
from builder_core.presence.state import ENDED, IDLE, WORKING
from builder_core.system import process_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from builder_core.presence.sessions import Presence

#: What stands between a harness and its hook. Linux names a script's shell after the script.
_BETWEEN = ("builder", "sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "tcsh", "nu", "busybox")
#: For this long after its last hook, a session at work in a shared service counts as live.
_RECENT_SECONDS = 15 * 60


def _is_service(process: process_table.Process, harness: str) -> bool:
    words = registry.setup(harness).SERVICE_WORDS
    return any(word in words for word in process.words()[1:3])


def _is_deserted(service: process_table.Process, harness: str) -> bool:
    """It is the daemon behind the harness's terminals, and none of those is open."""
    adapter = registry.detect(harness)
    if adapter is None or getattr(adapter, "DAEMON_FLAG", None) not in service.words():
        return False
    its = (each for each in process_table.table().values() if each.runs(adapter.PROGRAMS))
    return all(_is_service(each, harness) or not each.is_mine() for each in its)


def find(harness: str) -> dict[str, Any]:
    """Call it in a hook. A harness's process has many names, so this goes by its place."""
    process = process_table.one(os.getppid())
    while process and process.runs(_BETWEEN):
        process = process_table.one(process.parent)
    if process is None:
        return {}
    return {
        "pid": process.pid,
        "born": process.born,
        "space": process_table.space(),
        "shared": _is_service(process, harness),
    }


def _is_live(session: Presence, has_successor: bool) -> tuple[bool | None, str | None]:
    host = session.host
    if session.state == ENDED or host.get("gone"):
        return False, None
    if has_successor and session.state == IDLE and not host.get("shared"):
        return False, None  # the person has cleared it, or has left it for another
    if session.pid is None:
        return None, "no hook has found its process yet"
    if host.get("space") != process_table.space():
        return None, "a sandbox or a container hides its process"
    if not process_table.is_alive(session.pid):
        return False, None
    process = process_table.one(session.pid)
    if process is None and not process_table.one(os.getpid()):
        return None, "a sandbox hides its process"
    if process is None or process.born != host.get("born"):
        return False, None
    is_busy = session.state == WORKING and time.time() - session.updated < _RECENT_SECONDS
    if host.get("shared") and not is_busy:
        if _is_deserted(process, session.harness):
            return False, None
        return None, "it runs in a shared service, which does not say when the person leaves"
    return True, None


def judge(sessions: list[Presence]) -> None:
    """Set `is_live` and `doubt` of each. The latest to act must come first."""
    hosts = []
    for session in sessions:
        host = (session.harness, session.pid, session.host.get("born"))
        session.is_live, session.doubt = _is_live(session, bool(session.pid) and host in hosts)
        if session.is_live is not False:
            hosts.append(host)
