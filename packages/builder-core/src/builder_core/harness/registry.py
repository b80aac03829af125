"""MERGED
Find the adapter packages on the import path, and the harness that builder runs in.
Whether a harness's sandbox holds this command.
"""

from __future__ import annotations

import os
import sys

from builder_core.errors import BuilderError
from builder_core.system import files, hooklog, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from builder_core.harness.contract import Adapter, Installer, Setup


_PREFIX = "builder_"


def names() -> list[str]:
    """A plugin copy has no package metadata, so the scan looks for `builder_*/adapter.py`."""
    return sorted(
        {
            name[len(_PREFIX) :]
            for entry in sys.path
            if os.access(entry, os.R_OK)
            for name in files.names(entry)
            if name.startswith(_PREFIX) and os.path.isfile(os.path.join(entry, name, "adapter.py"))
        }
    )


def part(name: str, module: str) -> Any:
    """One module of an adapter package."""
    path = f"{_PREFIX}{name}.{module}"
    __import__(path)
    return sys.modules[path]


def file(name: str, *inside: str) -> str:
    """The path of an adapter package, or of a file in it."""
    return os.path.join(os.path.dirname(part(name, "adapter").__file__), *inside)


def adapter(name: str) -> Adapter:
    found: Adapter = part(name, "adapter")
    return found


def installer(name: str) -> Installer:
    found: Installer = part(name, "installer")
    return found


def setup(name: str) -> Setup:
    found: Setup = part(name, "setup")
    return found


def has_part(name: str, module: str) -> bool:
    return os.path.isfile(file(name, f"{module}.py"))


def has_plugin(name: str) -> bool:
    """False for an adapter that has only project files. Only `sync` and its hooks use that."""
    return has_part(name, "installer")


def adapters() -> list[Adapter]:
    """Those with a plugin. One broken package must not stop the others, so it goes to the log."""
    loaded = []
    for name in names():
        try:
            if has_plugin(name):
                loaded.append(adapter(name))
        except Exception as error:
            hooklog.add_failure("unknown", "load", f"{_PREFIX}{name} does not load: {error!r}.")
    return loaded


def select(wanted: list[str], *, needs_plugin: bool = True) -> list[Adapter]:
    """The adapters that a person named on the command line."""
    known = names()
    for name in wanted:
        if name.lower() not in known:
            fit = ", ".join(a.NAME for a in adapters()) if needs_plugin else ", ".join(known)
            raise BuilderError(
                f"There is no adapter for {name!r}.",
                f"Name one of: {fit}." if fit else "Install an adapter package.",
                wrong_call=True,
            )
        if needs_plugin and not has_plugin(name.lower()):
            raise BuilderError(
                f"builder has no plugin for {adapter(name.lower()).TITLE}, only project files.",
                f'Add "{name.lower()}" to "harnesses" in builder.json, then run `builder sync`.',
                wrong_call=True,
            )
    return [adapter(name) for name in dict.fromkeys(name.lower() for name in wanted)]


def marked() -> list[Adapter]:
    """The harnesses that this process runs inside, by their variables."""
    return [a for a in adapters() if any(os.environ.get(marker) for marker in a.MARKERS)]


def detect(flag: str = "") -> Adapter | None:
    """The flag, then BUILDER_HARNESS, then the marker of the innermost harness."""
    named = (flag or os.environ.get("BUILDER_HARNESS", "")).strip().lower()
    if named:
        try:  # no scan: each tool call comes this way
            return adapter(named) if named.isidentifier() and has_plugin(named) else None
        except ModuleNotFoundError:
            return None
    around = marked()
    if len(around) > 1:
        # A harness inherits the markers of the one that started it. The process tree has the order.
        from builder_core.system import process_table

        for process in process_table.ancestors():
            for candidate in around:
                if process.runs(candidate.PROGRAMS):
                    return candidate
    return min(around, key=lambda a: a.SHARED_HOOKS, default=None)


def sender(named: Adapter | None, fields: dict[str, Any]) -> Adapter | None:
    """The harness that sent a payload. Some run the hooks file of another, which is `named`."""
    if named is None or (named.SHARED_HOOKS and not named.signs(fields)):
        return next((found for found in adapters() if found.signs(fields)), named)
    return named


def is_inside() -> bool:
    """No variable proves it. An agent's command that cannot write builder's state is in one."""
    place = paths.home()
    while not os.path.exists(place):
        place = os.path.dirname(place)
    return not (os.path.isdir(place) and os.access(place, os.W_OK)) and bool(marked())
