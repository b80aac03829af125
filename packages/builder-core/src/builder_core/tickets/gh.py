"""Ask gh about a ticket. No call here writes."""

from __future__ import annotations

import json
import os
from typing import Any

from builder_core.errors import BuilderError
from builder_core.system import programs
from builder_core.text import masking
from builder_core.text.quoting import one_line

#: These would make gh print colours around its JSON.
_STYLING = ("GH_FORCE_TTY", "CLICOLOR_FORCE")


def unexpected() -> BuilderError:
    return BuilderError("gh did not print the JSON that builder expects.", "Update gh.")


def ask(cwd: str, *words: str) -> Any:
    env = {name: value for name, value in os.environ.items() if name not in _STYLING}
    result = programs.run(["gh", *words], timeout=30, env=env, cwd=cwd)
    if result.returncode:
        said = one_line(masking.mask(result.stderr[:2000])).rstrip(".") or "it gave no reason"
        raise BuilderError(
            f"`gh {words[0]} {words[1]}` failed with exit {result.returncode}: {said}.",
            "Check `gh auth status` and the network, which a sandbox can block.",
        )
    try:
        return json.loads(result.stdout)
    except ValueError as error:
        raise unexpected() from error
