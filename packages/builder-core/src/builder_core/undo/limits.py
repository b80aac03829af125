"""How much the store takes. Only the person sets this, in undo.json in builder's home."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.system import files, paths
from builder_core.text import payload
from builder_core.text.quoting import quoted

MB = 1_000_000
DEFAULTS = {"file_mb": 100, "save_mb": 500, "save_files": 20_000, "total_mb": 2000, "days": 14}
_MOST = 1e12


class Limits:
    """Sizes are in bytes."""

    def __init__(self, values: dict[str, float]) -> None:
        self.file = int(values["file_mb"] * MB)
        self.total = int(values["total_mb"] * MB)
        #: The key that bounds one save, which must also fit in the store.
        self.save_key = min("save_mb", "total_mb", key=values.__getitem__)
        self.save = int(values[self.save_key] * MB)
        self.files = int(values["save_files"])
        self.days = values["days"]


def path() -> str:
    return paths.home("undo.json")


def _fields() -> dict[str, object]:
    if not os.path.lexists(path()):
        return {}
    try:
        return payload.decode(os.fsencode(files.read(path())))
    except (OSError, ValueError):
        # The slower reader accepts comments, and names the line of a real error.
        from builder_core.text import jsonc

        return jsonc.read(path())


def read() -> Limits:
    values: dict[str, float] = dict(DEFAULTS)
    for key, value in _fields().items():
        name = key.strip().lower()
        if name not in DEFAULTS:
            raise BuilderError(
                f"{path()} has the unknown key {quoted(key)}.",
                f"Use these keys: {', '.join(DEFAULTS)}.",
            )
        if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 < value < _MOST:
            raise BuilderError(
                f"{quoted(key)} in {path()} is not valid.",
                f"Set it to a number above 0, such as {DEFAULTS[name]}.",
            )
        values[name] = value
    return Limits(values)


def shown(size: int) -> str:
    for unit, name in ((1000 * MB, "GB"), (MB, "MB"), (1000, "kB")):
        if size >= unit:
            return f"{round(size / unit, 1):g} {name}"
    return f"{size} B"


def passed(cause: str, key: str) -> BuilderError:
    return BuilderError(cause, f'The person can raise "{key}" in {path()}.')
