"""The pack's commits, in a bare repository of their own, and each revision as a folder."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Collection
from typing import Any

from builder_core.errors import BuilderError
from builder_core.pack import upkeep
from builder_core.system import files, git
from builder_core.system.repository import Repository
from builder_core.text import masking
from builder_core.text.quoting import one_line

_MAX_FILES, _MAX_BYTES = 2000, 20_000_000
_SETTINGS = ("core.hooksPath=/dev/null", "gc.auto=0", "maintenance.auto=0")
#: Each machine gets the same bytes, and a pack starts no filter program.
_ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n"


class UnreachableError(BuilderError):
    """The remote did not answer."""


class BadRevisionError(BuilderError):
    """The remote answers, but has nothing there that builder can adopt."""


class Store:
    def __init__(self, repo: Repository) -> None:
        self.repo, self.git_folder = repo, upkeep.path(repo, "pack.git")
        #: The time limit for each call to the remote.
        self.seconds = 120

    def _git(self, *words: str, **options: Any) -> tuple[bool, str]:
        """Whether it succeeded, and its output or its complaint."""
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        own = f"--git-dir={self.git_folder}"
        result = git.run(self.repo.root, own, *settings, *words, seconds=self.seconds, **options)
        if result.code is None:
            raise BuilderError(f"{result.err}.", "Try again.")
        if result.code:
            return False, one_line(masking.mask(result.err.strip().partition("\n")[0]))
        return True, result.out.strip()

    def _must(self, *words: str, **options: Any) -> str:
        is_done, said = self._git(*words, **options)
        if not is_done:
            raise BuilderError(
                f"git failed on builder's copy of the pack: {said.rstrip('.')}.",
                f"Delete {self.git_folder}, then run `builder team install`.",
            )
        return said

    def _remote(self, url: str, *words: str) -> tuple[bool, str]:
        if not os.path.isfile(os.path.join(self.git_folder, "info", "attributes")):
            shutil.rmtree(self.git_folder, ignore_errors=True)  # from an install that was killed
            files.make_private_folder(self.git_folder)
            self._must("init", "--quiet", "--bare", "--template=", "--object-format=sha1")
            files.write(os.path.join(self.git_folder, "info", "attributes"), _ATTRIBUTES)
        try:
            return self._git("-c", "protocol.ext.allow=never", *words, asks=True)
        except BuilderError as error:
            raise _unreachable(url, f"no answer in {self.seconds} s") from error

    def tip(self, url: str, ref: str) -> str:
        names = [ref] if ref == "HEAD" or ref.startswith("refs/") else []
        names = names or [f"refs/heads/{ref}", f"refs/tags/{ref}"]
        names = [name + end for name in names for end in ("^{}", "")]
        is_done, said = self._remote(url, "ls-remote", "--", url, *names)
        if not is_done:
            raise _unreachable(url, said)
        listed = {row[1]: row[0] for row in map(str.split, said.splitlines())}
        found = next((listed[name] for name in names if name in listed), None)
        if found is None:
            raise BadRevisionError(
                f"{masking.mask(url)} has no branch or tag {ref!r}.",
                'Restore it there, or correct "team.ref" in builder.json.',
            )
        return found

    def has(self, revision: str) -> bool:
        """The ref is written after a whole fetch, so a part of one does not count."""
        return self._git("show-ref", "--verify", f"refs/fetched/{revision}")[0]

    def fetch(self, url: str, revision: str) -> None:
        if self.has(revision):
            return
        options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"]
        is_done, said = self._remote(url, "fetch", *options, "--", url, revision)
        if not is_done or self.commit(revision) != revision:
            raise BuilderError(
                f"The commit {revision} cannot be fetched: {said.rstrip('.') or 'no such commit'}.",
                f"Check the id and your access to {masking.mask(url)}.",
            )
        files.remove(os.path.join(self.git_folder, "refs", "fetched", f"{revision}.lock"))
        self._must("update-ref", f"refs/fetched/{revision}", revision)

    def commit(self, start_of_id: str) -> str | None:
        is_done, said = self._git("rev-parse", "--verify", "--quiet", f"{start_of_id}^{{commit}}")
        return said if is_done else None

    def includes(self, new: str, old: str) -> bool:
        return new == old or self._git("merge-base", "--is-ancestor", old, new)[0]

    def is_rewritten(self, old: str, new: str) -> bool:
        return self.has(old) and not self.includes(new, old)

    def lag(self, revision: str, tip: str) -> int:
        return int(self._must("rev-list", "--count", f"{revision}..{tip}"))

    def folder(self, revision: str) -> str:
        """The revision's files. It needs no network."""
        target = upkeep.path(self.repo, "revisions", revision)
        if os.path.isfile(os.path.join(target, "builder.json")):
            return target
        rows = self._must("ls-tree", "-r", "--long", revision).splitlines()
        sizes = [int(row.split()[3]) for row in rows if row.split()[1] == "blob"]
        if len(sizes) > _MAX_FILES or sum(sizes) > _MAX_BYTES:
            raise BuilderError("The pack has more than 2,000 files or 20 MB.", "Make it smaller.")
        files.make_private_folder(os.path.dirname(target))
        with tempfile.TemporaryDirectory(prefix=".", dir=os.path.dirname(target)) as work:
            draft = os.path.join(work, "files")
            os.mkdir(draft)
            env = {"GIT_INDEX_FILE": os.path.join(work, "index"), "GIT_WORK_TREE": draft}
            self._must("read-tree", "--reset", "-u", "--no-recurse-submodules", revision, env=env)
            shutil.rmtree(target, ignore_errors=True)
            os.rename(draft, target)
        return target

    def keep_folders(self, revisions: Collection[str]) -> None:
        for name in files.names(upkeep.path(self.repo, "revisions")):
            if name not in revisions:
                shutil.rmtree(upkeep.path(self.repo, "revisions", name), ignore_errors=True)


def _unreachable(url: str, cause: str) -> UnreachableError:
    return UnreachableError(
        f"{masking.mask(url)} cannot be reached: {cause.rstrip('.')}.",
        'Check the network, "team.url" in builder.json, and that git has your key or password.',
    )
