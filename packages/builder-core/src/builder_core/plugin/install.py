"""MERGED
Write a self-contained plugin folder from the packages that run now.
`builder install`
"""

from __future__ import annotations

import argparse
import os
import shutil
from pathlib import Path

from builder_core import __version__
from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.contract import Adapter
from builder_core.plugin import generate, harnesses
from builder_core.system import paths, trees


def _assemble(draft: str) -> None:
    root = Path(draft)
    packages = {"core": paths.PACKAGE, **{name: registry.file(name) for name in registry.names()}}
    for name, source in packages.items():
        trees.copy(source, str(root / "packages" / f"builder-{name}" / "src" / f"builder_{name}"))
    # A wheel keeps the skills inside builder_core. The plugin has them once, at its root.
    shutil.rmtree(root / "packages/builder-core/src/builder_core/skills", ignore_errors=True)
    trees.copy(paths.skills(), str(root / "skills"))
    generate.write(root)


def write(target: str) -> None:
    trees.replace(target, _assemble)


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_harnesses(parser, "all that are found")


def _install(adapter: Adapter) -> str:
    installer, plugin = registry.installer(adapter.NAME), harnesses.plugin_folder(adapter)
    is_new = not os.path.exists(plugin)
    write(plugin)
    try:
        installer.connect(plugin)
    except BuilderError:
        if is_new:
            shutil.rmtree(plugin)
        raise
    return f"builder {__version__} is installed.\n  Your step: {installer.AFTER_INSTALL}"


def run(options: argparse.Namespace) -> int:
    chosen = registry.select(options.harnesses) or harnesses.found()
    if not chosen:
        raise harnesses.none_found()
    return harnesses.for_each(chosen, _install)
