"""Each path that a decision in force can be about, under its later names too."""

from __future__ import annotations

from builder_core.system import cache, git
from builder_core.system.repository import Repository
from builder_core.why import finding, history

_GROUP = "new-names"
_SECONDS = 10


def _new_names(repo: Repository, key: str, since: int) -> list[list[str]]:
    """The name before, the content and the name of each new or renamed file, oldest first.

    This runs after each commit, so it reads only the commits that it has not seen.
    """
    head = git.commit(repo.root, "HEAD")
    kept = cache.load(_GROUP, key)
    if kept.get("since", since + 1) > since:
        kept = {"since": since, "rows": []}
    if head and head != kept.get("head"):
        commits = (head, f"^{kept['head']}") if "head" in kept else (head,)
        asked = ("--diff-filter=AR", "--reverse", "--ignore-missing", f"--max-age={kept['since']}")
        words = (*history.LOG, *asked, *commits, "--")
        listed = git.run(repo.root, *words, seconds=_SECONDS).out
        rows = [(c.source, c.blob, c.path) for c in history.changes(listed)]
        kept.update(head=head, rows=list(dict.fromkeys([*map(tuple, kept["rows"]), *rows])))
        cache.save(_GROUP, key, kept, keep=30 * cache.DAY)
    staged = git.run(repo.root, "diff", "--cached", "--diff-filter=AR", *history.RAW).out
    return [*kept["rows"], *([c.source, c.blob, c.path] for c in history.changes(staged))]


def find(repo: Repository, key: str) -> list[str]:
    """It can name too many: `finding.in_force` decides. `key` names the worktree in the cache."""
    decisions = finding.every(repo.root)
    gone = finding.replaced(decisions)
    linked = [each for each in decisions if each.links and each.id not in gone]
    if not linked:
        return []
    paths = {link.path for each in linked for link in each.links}
    blobs = {link.blob for each in linked for link in each.links} - {""}
    since = max(int(min(each.at for each in linked)) - cache.DAY, 1)
    for source, blob, path in _new_names(repo, key, since):
        if source in paths or blob in blobs:
            paths.add(path)
    return sorted(paths)
