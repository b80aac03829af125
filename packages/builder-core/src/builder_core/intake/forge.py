"""Read a repository's pull requests and issues through gh. No call here writes."""

from __future__ import annotations

import re

from builder_core.errors import BuilderError
from builder_core.intake import matching
from builder_core.intake.matching import Work
from builder_core.intake.tasks import Task
from builder_core.system import gh, process
from builder_core.text.quoting import one_line

#: The most rows that one call takes. GitHub's search gives no more than 1,000.
LIMIT = 500
_MAX_SEARCHES = 12
#: GitHub allows five operators and 256 characters in a search.
_MAX_TERMS, _MAX_TERM = 6, 36
#: gh's command, its fields and the name for people, for each kind of work.
KINDS = {
    "pull_request": ("pr", "title,body,url,state,headRefName", "pull requests"),
    "issue": ("issue", "title,body,url,state", "issues"),
}


def _any_of(terms: list[str]) -> str:
    """Only letters and digits stay, in quotes, so that no term is an operator or a qualifier."""
    phrases = (" ".join(re.findall(r"[^\W_]+", term.lower()))[:_MAX_TERM] for term in terms)
    return " OR ".join(f'"{phrase}"' for phrase in phrases if phrase)


class Listing:
    """The pull requests, or the issues, of one repository."""

    def __init__(self, kind: str, repo: str | None, cwd: str, seconds: float) -> None:
        self._kind, self._repo, self._cwd, self._seconds = kind, repo, cwd, seconds
        self._command, self._fields, self._plural = KINDS[kind]
        self._searches = 0
        self._failure: BuilderError | None = None
        self._found: dict[str, Work] = {}
        #: For each task's id, why some work about it can be missing.
        self.gaps: dict[str, BuilderError] = {}

    @property
    def works(self) -> list[Work]:
        return list(self._found.values())

    def _read(self, search: str | None = None) -> bool:
        """Keep the rows of one call, and say whether they are all that there are."""
        if not process.which("gh"):
            raise BuilderError(
                "gh is not on PATH.", "Install it from cli.github.com, then run `gh auth login`."
            )
        words = [self._command, "list", "--state", "all", "--limit", str(LIMIT)]
        words += ["--json", self._fields]
        words += ["--repo", self._repo] if self._repo else []
        words += ["--search", search] if search else []
        also = "`--repo OWNER/NAME` names another repository."
        rows = gh.ask(self._cwd, *words, seconds=self._seconds, also=also)
        if not isinstance(rows, list):
            raise gh.unexpected()
        try:
            for row in rows:
                names = [row["title"].strip(), row.get("headRefName") or ""]
                url, state = row["url"].strip(), one_line(row["state"].lower())
                self._found[url] = Work(self._kind, url, names, state, row.get("body") or "")
        except (LookupError, TypeError, AttributeError) as error:
            raise gh.unexpected() from error
        return len(rows) < LIMIT

    def _search(self, tasks: list[Task], terms: list[str], place: str) -> None:
        query = _any_of(terms)
        if not query:
            return
        self._searches += 1
        if self._failure is None and self._searches <= _MAX_SEARCHES:
            try:
                if self._read(f"{query} in:{place}"):
                    return
            except BuilderError as error:
                self._failure = error
        cut = f"The repository has {LIMIT} or more {self._plural}"
        gap = self._failure or (
            BuilderError(f"{cut}, and one run makes {_MAX_SEARCHES} searches.", "Give fewer tasks.")
            if self._searches > _MAX_SEARCHES
            else BuilderError(
                f"{cut}, and the search for this task was cut off too.",
                f"Search with `gh {self._command} list --state all --search` and rarer words.",
            )
        )
        self.gaps.update((task.id, gap) for task in tasks)

    def load(self, tasks: list[Task]) -> Listing:
        """Read the newest rows. If there are more, search those for each task with no match."""
        try:
            if self._read():
                return self
        except BuilderError as error:
            self.gaps = {task.id: error for task in tasks}
            return self
        left = [task for task in tasks if not matching.signs(task, self.works)]
        for start in range(0, len(left), _MAX_TERMS):
            group = left[start : start + _MAX_TERMS]
            self._search(group, [task.id for task in group], "title,body")
            for task in group:
                words = sorted(matching.key_words(task.title).values(), key=len, reverse=True)
                self._search([task], words[:_MAX_TERMS] or [task.title], "title")
        return self
