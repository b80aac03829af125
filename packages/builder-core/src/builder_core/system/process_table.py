"""The processes that run on this machine."""

from __future__ import annotations

import os

from builder_core.system import files


class Process:
    def __init__(self, pid: int, parent: int, name: str, born: str = "") -> None:
        self.pid = pid
        self.parent = parent
        self.name = name
        #: When it started, in the system's own form. A later process with its pid has another.
        self.born = born

    def runs(self, programs: tuple[str, ...]) -> bool:
        # The npm builds name their binaries NAME.exe or .NAME on every platform.
        name = self.name.lstrip(".").removesuffix(".exe")
        # A release's binary can have its platform after its name.
        return name.partition("-aarch64")[0].partition("-x86_64")[0] in programs

    def is_mine(self) -> bool:
        try:
            os.kill(self.pid, 0)
        except OSError:
            return False
        return True

    def words(self) -> list[str]:
        if not os.path.isdir("/proc/self"):
            return _ps("-o", "args=", "-p", str(self.pid)).split()
        try:
            return files.read(f"/proc/{self.pid}/cmdline").split("\0")
        except OSError:  # it has ended
            return []


def _ps(*words: str) -> str:
    from builder_core.system import process

    env = {**os.environ, "LC_ALL": "C", "TZ": "UTC"}  # a start time must read the same everywhere
    return process.run_all([["ps", "-ww", *words]], 0.3, env, max_bytes=10_000_000)[0].out


def _name(command: str) -> str:
    """From ps's `comm`, the name that started it. `ucomm` is that of the file behind a link."""
    folder, _, name = command.strip().rpartition("/")
    if folder.endswith("/versions") and name[:1].isdigit():  # as in NAME/versions/1.2.3
        return folder.split("/")[-2]
    return name.lstrip("-")  # a login shell has a dash


def _from_proc(pid: str) -> Process | None:
    try:
        head, _, tail = files.read(f"/proc/{pid}/stat").rpartition(")")
    except OSError:  # it has ended
        return None
    state, parent, *rest = tail.split()
    return (
        None if state == "Z" else Process(int(pid), int(parent), head.partition("(")[2], rest[17])
    )


def one(pid: int) -> Process | None:
    if os.path.isdir("/proc/self"):
        return _from_proc(str(pid))
    row = _ps("-o", "ppid=,lstart=,comm=", "-p", str(pid)).split(None, 6)
    return Process(pid, int(row[0]), _name(row[6]), " ".join(row[1:6])) if len(row) == 7 else None


def space() -> str:
    """A pid means the same only to processes in one space. A sandbox can have its own."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""


def table() -> dict[int, Process]:
    if os.path.isdir("/proc/self"):
        found = [_from_proc(pid) for pid in files.names("/proc") if pid.isdigit()]
    else:
        listing = _ps("-axo", "pid=,ppid=,comm=")
        rows = (line.split(None, 2) for line in listing.splitlines())
        found = [Process(int(r[0]), int(r[1]), _name(r[2])) for r in rows if len(r) == 3]
    return {process.pid: process for process in found if process}


def ancestors() -> list[Process]:
    """The parent of this process, then its parent, and so on."""
    known, line = table(), []
    pid = os.getppid()
    while pid in known:
        line.append(known.pop(pid))
        pid = line[-1].parent
    return line


def descendants(pid: int) -> list[int]:
    known, found = table(), [pid]
    for parent in found:
        found += [child.pid for child in known.values() if child.parent == parent]
    return found[1:]


def is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    except OverflowError:
        return False
    return True


def folders() -> dict[int, str] | None:
    """The real working folder of each process that shows it. None if the system shows none."""
    found = {}
    if os.path.isdir("/proc/self"):
        for pid in filter(str.isdigit, files.names("/proc")):
            try:
                found[int(pid)] = os.readlink(f"/proc/{pid}/cwd")
            except OSError:  # it has ended, or is another user's
                continue
        return found or None
    from builder_core.system import process

    env = {**os.environ, "LC_ALL": "en_US.UTF-8"}  # else lsof escapes each accent in a path
    lsof = process.which("lsof") or "/usr/sbin/lsof"
    listing = process.run_all([[lsof, "-w", "-d", "cwd", "-Fpn"]], 30, env, 10_000_000)[0].out
    owner = 0
    for line in listing.splitlines():
        if line.startswith("p"):
            owner = int(line[1:])
        elif line.startswith("n"):
            found[owner] = line[1:]
    return found or None
