"""The checkout of builder that a maintainer's command works on."""

from __future__ import annotations

from pathlib import Path

from builder_core.errors import BuilderError
from builder_core.system import paths


def root() -> Path:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "packages" / "builder-core").is_dir():
            return folder
    raise BuilderError(
        "This folder is not in a checkout of builder.",
        "Run the command in a clone of builder's repository.",
        wrong_call=True,
    )


def working_copy() -> Path:
    """The root, for a command whose results must be about the code that is there."""
    found, running = root(), paths.plugin_root()
    if running is None or not found.samefile(running):
        raise BuilderError(
            f"This builder does not run from the checkout {found}.",
            "Put `uv run` before the command.",
            wrong_call=True,
        )
    return found
