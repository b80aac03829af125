"""Each gate, as a list of what is wrong. Each line has its fix."""

from __future__ import annotations

import os

from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.gates import IN_HOOK, managed, message
from builder_core.system import files, git, paths, repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.guards.denylist import DenyList


class Checks:
    """A commit starts two gates, so each slow import waits until it is needed."""

    def __init__(self, folder: str) -> None:
        self._repo = repository.find(folder)
        self._folder = self._repo.root if self._repo else folder
        self._words: DenyList | None = None

    def _deny_list(self) -> DenyList | None:
        # The import compiles a slow pattern, and most people have no list.
        if os.environ.get("BUILDER_DENY_LIST") or os.path.lexists(paths.home("deny-list.txt")):
            from builder_core.guards import denylist

            self._words = denylist.load(denylist.locate() or "")
        return self._words

    def masked(self, text: str) -> str:
        """A path, a ref or an error from git can hold a listed word."""
        return self._words.mask(text) if self._words else text

    def _merged(self) -> list[str]:
        path = os.path.join(self._repo.git_folder, "MERGE_HEAD") if self._repo else ""
        return files.read(path).split() if os.path.isfile(path) else []

    def commit_message(self, path: str) -> list[str]:
        text, deny = files.read(path), self._deny_list()
        project = Project(self._folder)
        if not deny and not project.has_conventional_commits():
            return []
        text = message.as_committed(self._folder, text)
        found = _listed([f"the message, line {n}" for n in deny.lines(text)] if deny else [])
        problem = None if self._merged() else message.subject_problem(project, text, is_local=True)
        return [problem, *found] if problem else found

    def staged(self) -> list[str]:
        found = []
        if deny := self._deny_list():
            from builder_core.gates import words

            found = _listed(words.staged(self._folder, deny, self._merged()))
        return found + managed.problems(self._folder)

    def push(self, remote: str, refs: str) -> list[str]:
        from builder_core.gates import pushed

        self._deny_list()
        return pushed.problems(self._folder, remote, refs)

    def range(self, span: str) -> list[str]:
        from builder_core.gates import words
        from builder_core.pack import adoptions

        folder, deny = self._folder, self._deny_list()
        start, dots, end = span.partition("..")
        base, head = (git.commit(folder, name, **IN_HOOK) for name in (start, end or "HEAD"))
        if not (dots and base and head):
            raise BuilderError(
                f"git does not know the range `{span}`.",
                "Give two commits as BASE..HEAD. In a shallow clone, fetch the history first.",
                wrong_call=True,
            )
        span = f"{base}..{head}"
        calls = [["rev-parse", "--is-shallow-repository"], ["rev-list", "--max-parents=0", span]]
        shallow, roots = git.outputs(folder, calls, **IN_HOOK)
        if shallow.strip() == "true" and roots:
            raise BuilderError(
                "This shallow clone has only a part of the range.",
                "Run `git fetch --unshallow` first.",
                wrong_call=True,
            )
        project, found = Project(folder, head), []
        if project.has_team() and self._repo and not adoptions.read(self._repo):
            raise BuilderError(
                "The team's pack can set the commit convention, and this clone has no pack yet.",
                "Run `builder team install` first.",
                wrong_call=True,
            )
        form = ("-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%n%B")
        log = git.output(folder, "log", "--reverse", *form, span, "--", **IN_HOOK)
        for row in log.split("\0")[:-1]:
            ids, _, text = row.partition("\n")
            commit, *parents = ids.split()
            own = [] if parents[1:] else [message.subject_problem(project, text, is_local=False)]
            if deny:
                places = [f"the message, line {n}" for n in deny.lines(text)]
                own += _listed(places + words.committed(folder, deny, commit))
            found += [f"commit {commit[:12]}: {problem}" for problem in own if problem]
        return found + managed.problems(folder, head)


def _listed(places: list[str]) -> list[str]:
    return [f"A word from the deny-list is in {place}. Remove it." for place in places]
