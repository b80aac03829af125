"""The tmux window that builder opens for a ticket's agent, and closes at the clean."""

from __future__ import annotations

from builder_core.presence import sessions
from builder_core.presence.state import IDLE
from builder_core.system import process, process_table
from builder_core.text import payload
from builder_core.tickets import claims, names
from builder_core.tickets.claims import Ticket


def open_for(ticket: Ticket, *command: str) -> None:
    shown = ("-P", "-F", "#{pane_pid} #{pane_id} #{socket_path}")
    said = process.output(["tmux", "new-window", *shown, "-n", names.key(ticket.id), *command])
    pid, pane, socket = said.rstrip("\n").split(" ", 2)
    if first := process_table.one(int(pid)):
        window = {"pid": first.pid, "born": first.born, "pane": pane, "socket": socket}
        claims.find(ticket.worktree).save(window=window)


def close(ticket: Ticket) -> list[int]:
    """Only if its agent has handed back and is idle. Gives the processes that will now end."""
    window = payload.table(ticket.fields, "window")
    first = process_table.one(window["pid"]) if isinstance(window.get("pid"), int) else None
    # A later tmux server gives the same pane id to another window.
    if first is None or first.born != window.get("born") or ticket.state != claims.HANDED_BACK:
        return []
    inside = [first.pid, *process_table.descendants(first.pid)]
    if {each.state for each in sessions.known() if each.is_live and each.pid in inside} != {IDLE}:
        return []
    socket, pane = payload.text(window, "socket"), payload.text(window, "pane")
    return [] if process.run(["tmux", "-S", socket, "kill-pane", "-t", pane]).code else inside
