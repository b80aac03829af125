"""Whether a file has edits of the person's that no commit holds."""

from __future__ import annotations

from builder_core.basics import git
from builder_core.tooling.sync import edits, lock, plan
from builder_core.tooling.sync.edits import Edit
from builder_core.tooling.sync.lock import Record
from builder_core.tooling.sync.places import Content
from builder_core.tooling.sync.wants import Want


def _without_ours(name: str, content: Content, record: Record | None) -> str:
    rest = edits.edit(name, content, record, Want(record.kind)).new if record else content
    return lock.of_text(rest.text if rest else "")


class Edits:
    def __init__(self, root: str) -> None:
        self.root, self.records = root, plan.records(root)

    def _committed(self, name: str) -> str:
        return git.run(self.root, "cat-file", "blob", f"HEAD:{name}").out

    def are_in(self, edit: Edit, _is_ignored: bool) -> bool:
        """What an earlier install wrote or retracted does not count."""
        status = ["status", "--porcelain", "--untracked-files=all", "--", f":(literal){edit.name}"]
        if edit.old is None or not git.output(self.root, *status, seconds=60):
            return False
        if any(drift.state == "hand-edited" for drift in edit.drifts):
            return True
        before = lock.parse(lock.SHARED, self._committed(lock.SHARED) or None).files
        committed = Content(self._committed(edit.name))
        now = _without_ours(edit.name, edit.old, self.records.get(edit.name))
        owners = (before.get(edit.name), self.records.get(edit.name))
        return all(now != _without_ours(edit.name, committed, record) for record in owners)
