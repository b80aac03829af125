"""What `builder dev eval` needs from an adapter's optional `evals.py`."""

from __future__ import annotations

from typing import Literal, NamedTuple

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.contract import Adapter
from builder_core.harness.contract import Headless as Headless

#: "read" includes skills. No fixture can allow a web tool or an MCP tool, because those can send.
Tool = Literal["read", "edit", "shell", "subagent"]
#: Two weaker limits that each harness with no sandbox has.
NO_SANDBOX = (
    "No sandbox holds the shell. With an account, a program that has no shim reaches the network.",
    "The shell can write files, even if `edit` is denied.",
)


class Task(NamedTuple):
    """One headless run in a throwaway home."""

    #: None leaves the choice to the harness's config.
    model: str | None
    #: Each other tool is denied.
    tools: list[Tool]
    #: Each also has a shim on PATH, which refuses to run.
    denied_programs: list[str]
    #: The agent must be able to commit, so it writes here as well as in its own folder.
    git_folder: str
    #: The same, except in a linked worktree, whose index has a folder inside that one.
    index_folder: str
    #: The run's variables so far.
    env: dict[str, str]


def has(harness: str) -> bool:
    return all(registry.has_part(harness, part) for part in ("evals", "transcript"))


def find(adapter: Adapter) -> Headless:
    found = registry.evals(adapter.NAME)
    if not found or not has(adapter.NAME):
        others = ", ".join(filter(has, registry.names())) or "none"
        raise BuilderError(
            f"builder cannot run evals on {adapter.TITLE}: its adapter needs evals.py and "
            "transcript.py.",
            "Add what is missing, as docs/develop/checks.md says. "
            f"The harnesses that have both: {others}.",
            wrong_call=True,
        )
    return found
