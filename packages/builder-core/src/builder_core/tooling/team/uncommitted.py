"""Whether a file has edits of the person's that no commit holds."""

from __future__ import annotations

from builder_core.basics import git
from builder_core.tooling.sync import edits, lock
from builder_core.tooling.sync.edits import Edit
from builder_core.tooling.sync.lock import Record
from builder_core.tooling.sync.places import Content
from builder_core.tooling.sync.wants import Want


def _without_ours(name: str, content: Content, record: Record | None) -> str:
    rest = edits.edit(name, content, record, Want(record.kind)).new if record else content
    return lock.of_text(rest.text if rest else "")


def has_edits(root: str, edit: Edit, record: Record | None) -> bool:
    """What an earlier install wrote does not count."""
    status = ["status", "--porcelain", "--untracked-files=all", "--", f":(literal){edit.name}"]
    if edit.old is None or not git.output(root, *status, seconds=60):
        return False
    if any(drift.state == "hand-edited" for drift in edit.drifts):
        return True
    committed = Content(git.run(root, "cat-file", "blob", f"HEAD:{edit.name}").out)
    return _without_ours(edit.name, edit.old, record) != _without_ours(edit.name, committed, record)
