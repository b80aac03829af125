"""`builder install`"""

from __future__ import annotations

import argparse
import os
import shutil

from builder_core import __version__
from builder_core.basics import registry
from builder_core.basics.errors import BuilderError
from builder_core.basics.protocols import Adapter
from builder_core.commands import harnesses, output
from builder_core.tooling.plugin import folder


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_harnesses(parser, "all that are found")


def _install(adapter: Adapter) -> str:
    installer, plugin = registry.installer(adapter.NAME), harnesses.plugin_folder(adapter)
    is_new = not os.path.exists(plugin)
    folder.write(plugin)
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
