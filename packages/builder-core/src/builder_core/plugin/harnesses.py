"""What install, uninstall and doctor share: which harnesses are here, and their plugin folders."""

from __future__ import annotations

import sys
from collections.abc import Callable

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.contract import Adapter
from builder_core.system import paths, process


def plugin_folder(adapter: Adapter) -> str:
    """Each harness has its own copy, so a change for one cannot cost another its hook trust."""
    return paths.data("plugins", adapter.NAME)


def found() -> list[Adapter]:
    return [adapter for adapter in registry.adapters() if process.find(adapter.PROGRAMS)]


def none_found() -> BuilderError:
    wanted = ", ".join(adapter.PROGRAMS[0] for adapter in registry.adapters())
    if not wanted:
        return BuilderError("No adapter package is installed.", "Install one for your harness.")
    return BuilderError("No harness is on PATH.", f"Install one of these first: {wanted}.")


def for_each(adapters: list[Adapter], action: Callable[[Adapter], str]) -> int:
    """Print a line for each harness. One that fails does not stop the others."""
    code = 0
    for adapter in adapters:
        try:
            print(f"{adapter.TITLE}: {action(adapter)}", flush=True)
        except BuilderError as error:
            print(f"{adapter.TITLE}: {error.cause}\n  {error.fix}", file=sys.stderr)
            code = 1
    return code
