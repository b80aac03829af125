"""The verbs of git that discard files, staged content, stashes and branches."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options, git_options, verb_options
from builder_core.system import git, repository
from builder_core.undo import asking
from builder_core.undo.aims import Aims
from builder_core.undo.commands import disk, refs

_VALUED = {
    "checkout": "-b -B --orphan",
    "switch": "-c -C --create --force-create --orphan",
    "restore": "-s --source",
    "clean": "-e --exclude",
}
_FLAGS = "--hard --soft --force --discard-changes --staged --worktree --cached --dry-run --delete"
#: After one of these, git's answers from before the call no longer say what a later verb takes.
_STIRS = ("add", "stash", "rm", "mv", "reset", "apply", "update-index")


class Call:
    def __init__(self, command: Command) -> None:
        options = git_options(command.words[1:])
        self.verb, *self.arguments = options.operands or [""]
        self.folder = command.cwd
        tree = options.value("--work-tree") or command.env.get("GIT_WORK_TREE")
        for path in (*options.values("-C")[:20], *([tree] if tree else ())):
            is_known = not isinstance(path, Word) and (self.folder or path.startswith("/"))
            self.folder = os.path.join(self.folder or "/", path) if is_known else None


class _Verb:
    def __init__(self, aims: Aims, call: Call, folder: str, root: str) -> None:
        self.aims, self.call, self.folder, self.root = aims, call, folder, root
        valued = _VALUED.get(call.verb, "") + " --pathspec-from-file"
        self.options: Options = verb_options(call.arguments, valued, _FLAGS + " --abort --skip")
        self.is_forced = self.options.has("-f", "--force", "--discard-changes")

    def _take(self, name: str) -> None:
        """git puts a file here, so a file that has the name of a folder above it goes too."""
        path = os.path.join(self.root, name)
        self.aims.remove(path)
        while not os.path.lexists(path):
            path = os.path.dirname(path)
        self.aims.remove(path, folders=False)

    def discard(
        self, specs: list[str], source: str | None, *, files: bool = True, index: bool = True
    ) -> None:
        """The files get their content from `source`, or from the index if that is None."""
        is_vague = any(isinstance(word, Word) for word in self.call.arguments)
        is_stale = files and self.root in self.aims.stirred
        if is_vague or is_stale or self.options.has("--pathspec-from-file"):
            self.aims.unknown.add(self.root)
        for name, state in asking.status(self.folder, specs).items():
            path = os.path.join(self.root, name)
            if files and (source or state[1] != " "):
                self._take(name)
                if os.path.islink(path) or os.path.isfile(path):
                    self.aims.tracked.setdefault(self.root, set()).add(path)
            if index and source and asking.has_own_staged(state):
                self.aims.staged.setdefault(self.root, set()).add(path)
        if files and source not in (None, "HEAD") and (commit := self._commit(str(source))):
            added = ("diff-index", "--cached", "--name-only", "-z", "--diff-filter=D", commit)
            for name in asking.rows(self.folder, *added, "--", *specs):
                self._take(name)

    def _commit(self, name: str) -> str | None:
        return git.commit(self.folder, "@{-1}" if name == "-" else name)

    def _source_and_specs(self) -> tuple[str | None, list[str]]:
        words, operands = self.call.arguments, self.options.operands
        if "--" in words:
            specs = words[words.index("--") + 1 :]
            return (operands[0] if len(operands) > len(specs) else None), specs
        if operands and self._commit(operands[0]):
            return operands[0], operands[1:]
        return None, operands

    def reset(self) -> None:
        if self.options.has("--hard"):
            self.discard([], (self.options.operands or ["HEAD"])[0])
        elif not self.options.has("--soft"):
            self.discard(self._source_and_specs()[1], "HEAD", files=False)

    def checkout(self) -> None:
        makes_branch = self.options.has("-b", "-B", "--orphan")
        if makes_branch and not self.is_forced:
            return
        source, specs = self._source_and_specs()
        if specs or self.options.has("--pathspec-from-file", "-p", "--patch"):
            self.discard(specs, source)
        # A word that is no commit and no file can be a branch that only a remote has.
        has_file = any(os.path.lexists(os.path.join(self.folder, spec)) for spec in specs)
        if (
            self.is_forced
            and not has_file
            and not (specs and (source or "--" in self.call.arguments))
        ):
            self.discard([], source or "HEAD")

    def switch(self) -> None:
        if self.is_forced:
            self.discard([], (self.options.operands or ["HEAD"])[0])

    def restore(self) -> None:
        index = self.options.has("-S", "--staged")
        files = self.options.has("-W", "--worktree") or not index
        source = self.options.value("-s", "--source") or ("HEAD" if index else None)
        self.discard(self.options.operands, source, files=files, index=index)

    def rm(self) -> None:
        if self.is_forced and not self.options.has("-n", "--dry-run"):
            self.discard(self.options.operands, "HEAD", files=not self.options.has("--cached"))
            if not self.options.has("--cached"):
                self._take_submodules(self.folder, self.options.operands)

    def mv(self) -> None:
        if self.is_forced:
            disk.transfer(self.aims, Command(["mv", *self.options.operands], cwd=self.folder))

    def abort(self) -> None:
        if self.options.has("--abort", "--skip"):
            self.discard([], "HEAD")

    def plumbing(self) -> None:
        if self.is_forced or self.options.has("--reset"):
            self.discard([], "HEAD")

    def submodule(self) -> None:
        if self.is_forced:
            self._take_submodules(self.root, [])

    def _take_submodules(self, folder: str, specs: list[str]) -> None:
        for row in asking.rows(folder, "ls-files", "-z", "--stage", "--", *specs):
            if row.startswith("160000"):
                self.aims.remove(os.path.join(folder, row.partition("\t")[2]))

    def clean(self) -> None:
        options = self.options
        if options.has("-n", "--dry-run"):
            return
        if self.root in self.aims.stirred or any(isinstance(w, Word) for w in self.call.arguments):
            self.aims.unknown.add(self.root)
        words = [name for name, _ in options.pairs if name in ("-d", "-x", "-X", "-f", "--force")]
        words += [f"--exclude={pattern}" for pattern in options.values("-e", "--exclude")]
        if "-X" not in words and any(path.endswith("/.gitignore") for path in self.aims.paths):
            words.append("-x")  # an earlier command takes rules away
        asked = ("-c", "core.quotePath=true", "clean", "--dry-run", *words, "--", *options.operands)
        for line in asking.ask(self.folder, *asked).split("\n"):
            if line.startswith("Would remove "):
                name = _unquoted(line.removeprefix("Would remove ")).rstrip("/")
                self.aims.remove(os.path.join(self.folder, name))

    def worktree(self) -> None:
        """With no --force, git still removes the ignored files."""
        verb, *names = self.options.operands or [""]
        if verb != "remove":
            return
        listed = asking.ask(self.root, "worktree", "list", "--porcelain").split("\n")
        others = [line[9:] for line in listed if line.startswith("worktree ")][1:]
        for name in names:
            given = [os.path.realpath(path) for path in self.aims.expand(self.folder, name)]
            for path in others:
                if path in given or path.endswith("/" + name):
                    self.aims.remove(path)

    def stash(self) -> None:
        refs.stash(self.aims, self.root, self.options)

    def branch(self) -> None:
        refs.branch(self.aims, self.root, self.options)


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    return os.fsdecode(name[1:-1].encode().decode("unicode_escape").encode("latin-1"))


VERBS = {
    "reset": _Verb.reset,
    "checkout": _Verb.checkout,
    "switch": _Verb.switch,
    "restore": _Verb.restore,
    "clean": _Verb.clean,
    "rm": _Verb.rm,
    "mv": _Verb.mv,
    "stash": _Verb.stash,
    "branch": _Verb.branch,
    "worktree": _Verb.worktree,
    "submodule": _Verb.submodule,
    **dict.fromkeys(("checkout-index", "read-tree"), _Verb.plumbing),
    **dict.fromkeys(("merge", "rebase", "cherry-pick", "revert", "am"), _Verb.abort),
}


def note(aims: Aims, command: Command) -> None:
    call = Call(command)
    if call.verb not in VERBS and call.verb not in _STIRS:
        return
    if call.folder is None:
        aims.unknown.add(aims.project)
        return
    found = repository.find(call.folder) if os.path.isdir(call.folder) else None
    if found is None:
        return
    verb = _Verb(aims, call, os.path.realpath(call.folder), found.root)
    if call.verb in VERBS and not verb.options.has("-h", "--help"):
        try:
            VERBS[call.verb](verb)
        except (BuilderError, ValueError):  # the command itself most likely fails in the same way
            aims.unknown.add(found.root)
    keeps_files = call.verb == "stash" and set(call.arguments[:1]) & {
        "drop",
        "clear",
        "list",
        "show",
    }
    if call.verb in _STIRS and not verb.options.has("--hard") and not keeps_files:
        aims.stirred.add(found.root)
