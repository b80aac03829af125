"""What must hold before a ticket is handed back."""

from __future__ import annotations

from typing import NamedTuple

from builder_core.basics import git
from builder_core.basics.quoting import one_line
from builder_core.habits.record import report
from builder_core.habits.record.line import Line
from builder_core.habits.record.proof import Proof
from builder_core.habits.record.tree import Tree
from builder_core.habits.tickets import marker_check, moved_base
from builder_core.habits.tickets.claims import Ticket

MARKERS = ["simplify", "arm"]
_SEEN_IN_A_BROWSER = tuple(
    f".{ending}"
    for ending in [
        "html",
        "htm",
        "css",
        "scss",
        "sass",
        "less",
        "jsx",
        "tsx",
        "vue",
        "svelte",
        "astro",
        "erb",
        "haml",
        "slim",
        "hbs",
        "ejs",
        "pug",
        "njk",
        "jinja",
        "jinja2",
        "twig",
        "liquid",
        "heex",
        "cshtml",
        "razor",
        "blade.php",
    ]
)


class Claims(NamedTuple):
    """What the writer says about the work."""

    #: The evidence for each criterion, by its number.
    criteria: dict[int, str]
    #: What was opened, in which viewport, and what was seen.
    browser: list[list[str]]
    browser_skip: str | None


def _listed(names: list[str]) -> str:
    return one_line(
        ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
    )


def reasons(ticket: Ticket, line: Line, said: Claims) -> list[str]:
    """Every reason to refuse, each with its fix."""
    assert line.found
    ticket = moved_base.followed(ticket)
    tree, found = Tree(line.found, report.TREE_SECONDS), []
    if tree.dirty:
        found.append(
            f"The tree is not clean: {_listed(sorted(tree.dirty))}. Commit or remove those."
        )
    if line.branch != ticket.branch or git.run(ticket.worktree, "symbolic-ref", "-q", "HEAD").code:
        found.append(f"The worktree is not on its branch. Run `git switch {ticket.branch}`.")
    diff = git.output(ticket.worktree, "diff", "--name-only", "-z", f"{ticket.base}...{tree.head}")
    changed = [name for name in diff.split("\0") if name]
    if not changed:
        found.append("No file differs from the base. Commit the work first.")
    found += marker_check.reasons(ticket.worktree, ticket.base, tree.head, MARKERS)
    proof = Proof(line, report.TREE_SECONDS, tree)
    if not proof.is_proved:
        lacking = "; ".join(f"{check.name}: {check.cause}" for check in proof.lacking)
        fix = "builder prove" if proof.required else "builder prove -- COMMAND"
        found.append(
            one_line(f"The proof is not fresh ({lacking or 'no pass on this tree'}). Run `{fix}`.")
        )
    found += [
        f'Criterion {n} has no evidence: {one_line(text, 200)} (add --evidence "{n}=TEXT").'
        for n, text in enumerate(ticket.criteria, 1)
        if n not in said.criteria
    ]
    visible = [name for name in changed if name.lower().endswith(_SEEN_IN_A_BROWSER)]
    if visible and not said.browser and not said.browser_skip:
        found.append(
            f"Users can see this change: {_listed(visible)}. Add --browser WHAT VIEWPORT SEEN, "
            "or name the reason with --skip-browser."
        )
    return found
