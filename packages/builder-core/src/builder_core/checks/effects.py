"""Whether a command can change a file of a worktree. A program that is not known can.

pre-tool asks this on a plain call, so it uses no regular expression.
"""

from __future__ import annotations

from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options
from builder_core.shell.scope import join_folder
from builder_core.shell.wrappers import SHELLS


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_READERS = _names(
    ": [ basename cat cd cmp column comm cut date df diff dirname du echo egrep exit export false "
    "fgrep file fold grep head hexdump hostname id jq kill local ls lsof md5sum nl nproc od paste "
    "pgrep popd printenv printf ps pushd pwd read readlink realpath return rev rg seq set sha1sum "
    "sha256sum shasum sleep stat strings tac tail test tr true type uname unset wait wc which "
    "whoami command env fd mkdir break continue md5 uuidgen"
)
#: These read, unless they get one of the short options, or a word with one of the starts.
_UNLESS = {
    "find": ("", "-delete -fprint -fls"),
    "sort": ("o", "--output"),
    "tree": ("o", ""),
    "yq": ("is", "--inplace --split"),
    "awk": ("if", ""),
    "sed": ("iIf", "--in-place --file"),
    "gofmt": ("w", ""),
    "curl": ("oODc", "--output --remote-name --dump-header --cookie-jar --trace --stderr"),
}
_SUBCOMMANDS = {
    "git": _names(
        "status diff log show blame grep branch tag remote fetch push add describe shortlog reflog "
        "rev-parse rev-list ls-files ls-tree ls-remote cat-file merge-base merge-tree show-ref "
        "for-each-ref check-ignore diff-tree name-rev config count-objects range-diff cherry "
        "symbolic-ref version stash:list stash:show worktree:list submodule:status"
    ),
    "gh": _names(
        "api search status auth:status repo:view pr:view pr:list pr:diff pr:checks pr:status "
        "pr:comment pr:create pr:edit pr:review pr:ready issue:view issue:list issue:comment "
        "issue:create run:view run:list run:watch release:view release:list workflow:list"
    ),
    "go": _names("doc version env list"),
    "npm": _names("view info ls list outdated"),
    "pip": _names("list show freeze"),
    "docker": _names("ps images logs inspect"),
    "builder": _names("report status why decide goal doctor replay sessions"),
}
#: Others, such as `uv run`, can write a lock file or run a task.
_PLAIN_WRAPPERS = SHELLS | _names("env command time timeout nice xargs find rtk builtin eval")
#: Each temporary folder, and how many names lead from it to one folder inside it.
_SCRATCH = {"/tmp/": 1, "/var/tmp/": 1, "/var/folders/": 4}


def _asks_to_write(program: str, word: str) -> bool:
    letters, starts = _UNLESS[program]
    if word.startswith(tuple(starts.split())):
        return True
    if word[:1] == "-" and word[1:2] != "-":
        short = word[1:2] if program == "awk" else word
        if any(letter in short for letter in letters):
            return True
    if program == "awk":
        printed = (part.partition("print")[2] for part in word.replace("}", ";").split(";"))
        return "system" in word or "getline" in word or any(">" in p or "|" in p for p in printed)
    # The w and e commands of sed come after an address, or among the flags of s.
    return program == "sed" and any(
        piece[-1] in "wWe" and piece[:-1].rstrip("gp")[-1:] in ";{/$0123456789"
        for piece in word.split()
    )


def _is_elsewhere(path: str, command: Command, home: str | None) -> bool:
    """It is a device, or in a temporary folder that the call did not start in."""
    full = None if isinstance(path, Word) else join_folder(command.cwd, path)
    plain = (full or "").removeprefix("/private")
    for top, depth in _SCRATCH.items():
        if home and plain.startswith(top):
            folder = top + "/".join(plain[len(top) :].split("/")[:depth])
            return folder + "/" not in home + "/"
    return (full or "").startswith("/dev/")


def subcommand(command: Command) -> list[str]:
    valued = ("-C", "-c", "-R", "--repo", "--git-dir", "--work-tree")
    return Options(command.words[1:], valued).operands[:2]


def redirects_to_file(command: Command, home: str | None) -> bool:
    return not all(_is_elsewhere(path, command, home) for path in command.writes)


def only_reads(command: Command, home: str | None) -> bool:
    """`home` is the folder that the call started in."""
    program, arguments = command.program, command.words[1:]
    if redirects_to_file(command, home):
        return False
    if not all(name.split()[0] in _PLAIN_WRAPPERS for name in command.via):
        return False
    if not command.words or arguments in (["--version"], ["--help"]):
        return True
    if "/" in command.words[0] and not command.words[0].startswith(("/usr/", "/bin/", "/opt/")):
        return False
    if program == "rg" and any(word.startswith("--pre") for word in arguments):
        return False
    if program in _UNLESS:
        return not any(_asks_to_write(program, word) for word in arguments)
    if program in _SUBCOMMANDS:
        names, known = subcommand(command), _SUBCOMMANDS[program]
        writes = any(word.startswith("--output") for word in arguments)
        return not writes and bool(names) and (names[0] in known or ":".join(names) in known)
    if program in ("tee", "rm", "touch", "uniq"):
        paths = Options(arguments).operands[program == "uniq" :]
        from_input = "xargs" in command.via
        return not from_input and all(_is_elsewhere(path, command, home) for path in paths)
    return program in _READERS
