"""Find the adapter packages, their modules, and the harness that builder runs in.

A look-up by name raises BuilderError if the module does not import. A look-up over all adapters
skips that one, so one broken package does not stop the others.
"""

from __future__ import annotations

import os
import sys

from builder_core.errors import BuilderError
from builder_core.harness import defaults
from builder_core.system import files, hooklog, paths
from builder_core.text.quoting import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from builder_core.harness import contract
    from builder_core.harness.contract import Adapter
    from builder_core.harness.surface import Surface

    T = TypeVar("T")

_PREFIX = "builder_"
#: A hook sets this to False: a harness can show a hook's standard error on each call.
warns = True
_reported: set[str] = set()
_scanned: dict[tuple[str, ...], set[str]] = {}


def names() -> list[str]:
    """A plugin copy has no package metadata, so the scan looks for `builder_*/adapter.py`."""
    path = tuple(sys.path)
    if path not in _scanned:
        _scanned[path] = {
            name[len(_PREFIX) :]
            for entry in path
            if os.access(entry, os.R_OK)
            for name in files.names(entry)
            if name.startswith(_PREFIX) and os.path.isfile(os.path.join(entry, name, "adapter.py"))
        }
    return sorted(_scanned[path])


def file(name: str, *inside: str) -> str:
    """The path of an adapter package, or of a file in it. This runs none of its code."""
    for entry in sys.path:
        if os.access(f"{entry or '.'}/{_PREFIX}{name}/adapter.py", os.F_OK):
            return os.path.join(entry, _PREFIX + name, *inside)
    return os.path.join(os.devnull, *inside)


def has_part(name: str, module: str) -> bool:
    return name.isidentifier() and os.path.isfile(file(name, f"{module}.py"))


def has_plugin(name: str) -> bool:
    """False for an adapter that has only project files. Only `sync` and its hooks use that."""
    return has_part(name, "installer")


def _broken(path: str, error: BaseException) -> BuilderError:
    return BuilderError(
        f"{path.partition('.')[0]} does not load: {one_line(repr(error), 300)} in {path}.",
        "Update that package, or uninstall it.",
    )


def part(name: str, module: str) -> Any:
    """One module of an adapter package, with no type. Prefer a look-up below."""
    path = f"{_PREFIX}{name}.{module}"
    try:
        __import__(path)
    except (Exception, SystemExit) as error:
        raise _broken(path, error) from error
    return sys.modules[path]


def _optional(name: str, module: str) -> Any:
    return part(name, module) if has_part(name, module) else None


def adapter(name: str) -> Adapter:
    found: Adapter = part(name, "adapter")
    return found


def installer(name: str) -> contract.Installer:
    found: contract.Installer = part(name, "installer")
    return found


def setup(name: str) -> contract.Setup:
    """Many commands ask each adapter for this, so one that is absent or broken has the defaults."""
    found: contract.Setup | None = _or_skip(lambda name: _optional(name, "setup"), name)
    return found or defaults


def surface(name: str) -> Surface | None:
    found: contract.ProjectFiles | None = _optional(name, "surface")
    return found.SURFACE if found else None


def scripts(name: str) -> contract.Scripts | None:
    found: contract.Scripts | None = _optional(name, "scripts")
    return found


def manifest(name: str) -> contract.Manifest | None:
    found: contract.Manifest | None = _optional(name, "manifest")
    return found


def transcript(name: str) -> contract.Provider | None:
    found: contract.Provider | None = _optional(name, "transcript")
    return found


def limits(name: str) -> contract.Limits | None:
    found: contract.Limits | None = _optional(name, "limits")
    return found


def reviewer(name: str) -> contract.Reviewer | None:
    found: contract.Reviewer | None = _optional(name, "reviewer")
    return found


def runner(name: str, version: str = "") -> contract.Runner | None:
    """A major version that is run in another way has its own `runner_MAJOR.py`."""
    own = _optional(name, "runner_" + version.partition(".")[0]) if version else None
    found: contract.Runner | None = own or _optional(name, "runner")
    return found


def evals(name: str) -> contract.Headless | None:
    found: contract.Headless | None = _optional(name, "evals")
    return found


def samples(name: str) -> contract.Samples | None:
    found: contract.Samples | None = _optional(name, "samples")
    return found


def _or_skip(look_up: Callable[[str], T | None], name: str) -> T | None:
    try:
        return look_up(name)
    except Exception as error:
        known = error if isinstance(error, BuilderError) else _broken(_PREFIX + name, error)
        hooklog.add_failure("unknown", "load", known.cause)
        if warns and name not in _reported:
            _reported.add(name)
            print(f"warning: {known.cause} builder skips it. {known.fix}", file=sys.stderr)
        return None


def every(look_up: Callable[[str], T | None]) -> dict[str, T]:
    """What a look-up finds in each adapter that loads, by name: `every(surface)`."""

    def load(name: str) -> T | None:
        found = look_up(name)
        return found if found is not None and adapter(name).NAME else None

    return {name: found for name in names() if (found := _or_skip(load, name)) is not None}


def adapters() -> list[Adapter]:
    """Those with a plugin."""
    return list(every(lambda name: adapter(name) if has_plugin(name) else None).values())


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
    if named:  # no scan: each tool call comes this way
        return adapter(named) if has_plugin(named) else None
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

        def signer(name: str) -> str | None:
            return adapter(name).NAME if has_plugin(name) and adapter(name).signs(fields) else None

        return next((adapter(name) for name in names() if _or_skip(signer, name)), named)
    return named


def is_inside() -> bool:
    """Whether a harness's sandbox holds this command: it is an agent's, and cannot write state."""
    place = paths.home()
    while not os.path.exists(place):
        place = os.path.dirname(place)
    return not (os.path.isdir(place) and os.access(place, os.W_OK)) and bool(marked())
