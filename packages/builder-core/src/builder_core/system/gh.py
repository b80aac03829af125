"""The one way to run gh."""

from __future__ import annotations

import json
import os
from typing import Any

from builder_core.errors import BuilderError
from builder_core.system import process
from builder_core.text import masking
from builder_core.text.quoting import one_line

#: These would make gh print colours around its JSON.
_STYLING = ("GH_FORCE_TTY", "CLICOLOR_FORCE")


def unexpected() -> BuilderError:
    return BuilderError("gh did not print the JSON that builder expects.", "Update gh.")


def run(cwd: str, *words: str, seconds: float = 60, also: str = "", stdin: str = "") -> str:
    """What gh prints. `also` is one more fix for a call that fails."""
    env = {name: value for name, value in os.environ.items() if name not in _STYLING}
    result = process.run(["gh", *words], seconds=seconds, env=env, cwd=cwd, stdin=stdin)
    if result.code and words[1] == "list" and "has disabled issues" in result.err:
        return "[]"
    if result.code:
        said = one_line(masking.mask_start(result.err, 2000)).rstrip(".") or "it gave no reason"
        raise BuilderError(
            f"`gh {words[0]} {words[1]}` failed with exit {result.code}: {said}.",
            f"Check `gh auth status` and the network, which a sandbox can block. {also}".strip(),
        )
    return os.fsencode(result.out).decode("utf-8", "replace")


def ask(cwd: str, *words: str, seconds: float = 30, also: str = "") -> Any:
    """The JSON that gh prints."""
    try:
        return json.loads(run(cwd, *words, seconds=seconds, also=also))
    except (ValueError, RecursionError) as error:
        raise unexpected() from error
