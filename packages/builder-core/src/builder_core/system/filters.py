"""git's clean filters. One can be slow, and Git LFS writes a copy of each file that it sees."""

from __future__ import annotations

from builder_core.system import git


class Filters:
    """The filters that git's settings define for a worktree."""

    def __init__(self, root: str, seconds: float = 5) -> None:
        asked = ("config", "-z", "--get-regexp", r"^filter\..*\.(clean|process)$")
        listed = git.run(root, *asked, seconds=seconds).out
        rows = [row.partition("\n") for row in listed.split("\0") if row]
        commands = [(key[len("filter.") :].rpartition(".")[0], text) for key, _, text in rows]
        #: The names that run Git LFS. builder can work out their result.
        self.lfs = {name for name, text in commands if "git-lfs" in text.replace(" ", "-")}
        self.others = {name for name, text in commands if text} - self.lfs

    def off(self, *, others: bool = True) -> list[str]:
        """Options for git, before its verb. A submodule can define "lfs" for itself."""
        names = self.lfs | (self.others if others else set()) | ({"lfs"} - self.others)
        settings = ("clean=", "process=", "required=false")
        return [w for name in sorted(names) for s in settings for w in ("-c", f"filter.{name}.{s}")]
