"""The store's folder, and the content in it. Each content is one plain file, named by its hash."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.system import files, paths


def store(*names: str) -> str:
    """Not in builder's home: people sync that folder, and the store holds secrets."""
    return paths.data("undo", *names)


def write(path: str, raw: bytes) -> None:
    """Call it with the store's lock. All writes share one draft, so kills leave no pile of them."""
    files.make_private_folder(os.path.dirname(path))
    files.remove(store("draft"))
    files.replace(path, raw, 0o600, draft=store("draft"))


def digest(raw: bytes) -> str:
    import hashlib  # slow, and a save of unchanged files does not need it

    return hashlib.sha256(raw).hexdigest()


def read(blob: str) -> bytes:
    try:
        with open(store("blobs", blob), "rb") as file:
            raw = file.read()
        if digest(raw) == blob:
            return raw
        cause = "it is damaged"
    except OSError as error:
        cause = str(error.strerror)
    raise BuilderError(
        f"The saved copy {store('blobs', blob)} cannot be read: {cause}.",
        "Run `builder undo --list`, and try another save.",
    )


class Writer:
    """Adds content for one save, which holds the store's lock."""

    def __init__(self) -> None:
        self._folder = store("blobs", "")
        self.added: list[str] = []
        self.size = 0

    def has(self, blob: str, size: int) -> bool:
        """A power cut can leave a file short."""
        try:
            return os.stat(self._folder + blob).st_size == size
        except FileNotFoundError:
            return False

    def put(self, raw: bytes) -> str:
        blob = digest(raw)
        if not self.has(blob, len(raw)):
            write(self._folder + blob, raw)
            self.added.append(blob)
            self.size += len(raw)
        return blob

    def take_back(self) -> None:
        for blob in self.added:
            files.remove(self._folder + blob)
