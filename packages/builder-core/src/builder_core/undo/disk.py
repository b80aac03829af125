"""Find and read the files of a save. It follows no link, and reads no unchanged file again."""

from __future__ import annotations

import errno
import os
import stat
import time

from builder_core.errors import BuilderError
from builder_core.system import files, paths
from builder_core.text import payload
from builder_core.text.quoting import quoted
from builder_core.undo import blobs, catalog
from builder_core.undo.model import FILE, FOLDER, LINK, Entry, Wanted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

GONE = (FileNotFoundError, NotADirectoryError)
_TRIES = 3
_REMEMBERED = 2000


def real(given: Iterable[str]) -> list[str]:
    """Each path with the links above it resolved. The last name stays, also if it is a link."""
    parents: dict[str, str] = {}
    found = []
    for path in given:
        parent, name = os.path.split(path.rstrip(os.sep) or os.sep)
        if parent not in parents:
            parents[parent] = os.path.realpath(parent)
        found.append(os.path.normpath(os.path.join(parents[parent], name)))
    return found


def unreadable(path: str, error: OSError) -> BuilderError:
    return BuilderError(
        f"{quoted(path)} cannot be read: {error.strerror}.", "Check its owner and its mode."
    )


def walk(
    wanted: Wanted, failed: Callable[[str, BuilderError], None]
) -> Iterator[tuple[str, os.stat_result]]:
    """Each file, link and folder once, level by level. A pipe or a device has no content."""
    store = os.path.realpath(blobs.store())
    queue = list(dict.fromkeys(real(wanted.paths)))
    queued = set(queue)
    for path in queue:
        try:
            status = os.lstat(path)
            if path == store or (path.startswith(store) and paths.is_within(path, store)):
                cause = f"{quoted(store)} holds the saves themselves."
                failed(path, BuilderError(cause, "Leave that folder out."))
            elif stat.S_ISDIR(status.st_mode):
                yield path, status
                with os.scandir(path) as children:
                    new = [
                        child.path
                        for child in children
                        if child.path not in queued
                        and not (child.name in wanted.without and child.is_dir())
                    ]
                queued.update(new)
                queue += sorted(new)
            elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                yield path, status
        except GONE:
            continue
        except OSError as error:
            failed(path, unreadable(path, error))


def _stamp(status: os.stat_result) -> str:
    """A program can set a file's mtime back, but not its ctime."""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _is_settled(status: os.stat_result) -> bool:
    """A second write in the same tick of the file system's clock would leave the same stamp."""
    tick = 0.02 if status.st_ctime_ns % 10**9 else 2
    return time.time() - status.st_ctime > tick


def content(path: str, most: int) -> tuple[bytes, os.stat_result]:
    """A state that the file really had. A file that only grows, such as a log, gives its start."""
    for _ in range(_TRIES):
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode) or status.st_size > most:
                break
            raw = file.read(status.st_size)
            after = os.fstat(file.fileno())
            if len(raw) == status.st_size and _stamp(after) == _stamp(status):
                return raw, status
            file.seek(0)
            if after.st_size > len(raw) == status.st_size and file.read(len(raw)) == raw:
                return raw, status
    raise OSError(errno.EBUSY, "it changed during the save")


class Reader:
    """Turns paths into entries. It remembers each file's stamp and blob for the next save."""

    def __init__(self, root: str) -> None:
        self._path = blobs.store("seen", catalog.key(root))
        self._fresh: dict[str, list[str]] = {}
        try:
            self._seen = payload.decode(os.fsencode(files.read(self._path)))
        except (OSError, ValueError):
            self._seen = {}

    def known(self, path: str, status: os.stat_result) -> str:
        """The blob of a file that has not changed since a save read it."""
        seen = self._seen.get(path)
        return str(seen[-1]) if isinstance(seen, list) and seen[:1] == [_stamp(status)] else ""

    def entry(
        self, path: str, status: os.stat_result, writer: blobs.Writer, most: int
    ) -> Entry | None:
        """None for a path that is gone. An OSError is the store's, a BuilderError the file's."""
        if stat.S_ISDIR(status.st_mode):
            return Entry(FOLDER, path, stat.S_IMODE(status.st_mode))
        blob = self.known(path, status)
        if not blob or not writer.has(blob, status.st_size):
            is_settled, stamp = _is_settled(status), _stamp(status)
            try:
                if stat.S_ISLNK(status.st_mode):
                    return Entry(LINK, path, target=os.readlink(path))
                raw, status = content(path, most)
            except GONE:
                return None
            except OSError as error:
                if error.errno != errno.EBUSY:
                    raise unreadable(path, error) from error
                cause = f"{quoted(path)} changed during the save."
                raise BuilderError(cause, "Stop the program that writes it.") from error
            blob = writer.put(raw)
            if is_settled and stamp == _stamp(status):
                self._fresh[path] = [stamp, blob]
        return Entry(FILE, path, stat.S_IMODE(status.st_mode), status.st_size, blob)

    def remember(self, entries: list[Entry]) -> None:
        """Keep the stamps of this save, and a bounded number of earlier ones."""
        if self._fresh:
            own = {entry.path for entry in entries}
            others = [pair for pair in self._seen.items() if pair[0] not in own][-_REMEMBERED:]
            kept = [pair for pair in self._seen.items() if pair[0] in own]
            blobs.write(self._path, payload.dumps(dict(others + kept) | self._fresh).encode())

    def is_lost(self, entry: Entry) -> bool:
        try:
            status = os.lstat(entry.path)
            if entry.kind == FOLDER:
                return not stat.S_ISDIR(status.st_mode)
            if entry.kind == LINK:
                return os.readlink(entry.path) != entry.target
            if not stat.S_ISREG(status.st_mode) or status.st_size != entry.size:
                return True
            now = self.known(entry.path, status) or blobs.digest(content(entry.path, entry.size)[0])
            return now != entry.blob
        except OSError:
            return True
