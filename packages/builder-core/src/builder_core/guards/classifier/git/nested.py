"""What a git command runs in turn: aliases, `submodule foreach`, `rebase --exec` and the like."""

from __future__ import annotations

from builder_core.guards.classifier.arguments import quoted
from builder_core.guards.classifier.git.call import Call
from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options, verb_options

#: Git ignores an alias with one of these names, so no file needs a read.
_BUILT_IN = """
    add am annotate apply archive bisect blame branch bugreport bundle cat-file check-attr
    check-ignore check-ref-format checkout checkout-index cherry cherry-pick clean clone commit
    commit-graph commit-tree config count-objects credential describe diff diff-files diff-index
    diff-tree difftool fast-export fast-import fetch filter-branch for-each-ref for-each-repo
    format-patch fsck gc grep hash-object help hook http-push imap-send init interpret-trailers
    log ls-files ls-remote ls-tree maintenance merge merge-base merge-file merge-tree mergetool
    mv name-rev notes pack-refs prune pull push range-diff read-tree rebase reflog remote repack
    replace request-pull rerere reset restore rev-list rev-parse revert rm send-pack shortlog
    show show-branch show-ref sparse-checkout stage stash status submodule switch symbolic-ref
    tag update-index update-ref var verify-commit verify-tag version whatchanged worktree
    upload-archive upload-pack write-tree"""
_FILTERS = (
    "--setup --env-filter --tree-filter --index-filter --parent-filter --msg-filter "
    "--commit-filter --tag-name-filter"
)
#: Aliases can call each other, so a short command could otherwise take without end.
_MAX_COMMANDS = 200
_MAX_GROWTH = 100_000


class Unfolded:
    def __init__(self, command: Command) -> None:
        #: The command itself, and each git command that it runs.
        self.calls: list[Call] = []
        #: The other programs that it runs.
        self.others: list[Command] = []
        #: False if a part could not be read.
        self.is_whole = True
        waiting, growth = [command], 0
        for count, each in enumerate(waiting):
            if count > _MAX_COMMANDS or growth > _MAX_GROWTH:
                self.is_whole = False
                break
            if count and not is_git(each):
                self.others += [each] if each.words else []
                continue
            call = Call(each)
            self.calls.append(call)
            inner = self._inner(call)
            # The first level is free, so that a long message can go through an alias.
            growth += sum(len(word) + 1 for one in inner for word in one.words) if count else 0
            waiting += inner

    def _inner(self, call: Call) -> list[Command]:
        verb, words = call.verb, call.arguments
        if verb == "submodule" and "foreach" in words[:3]:
            rest = Options(words[words.index("foreach") + 1 :], in_order=True).operands
            return self._shell(call, " ".join([*rest[:1], *map(quoted, rest[1:])]), None)
        if verb == "bisect" and words[:1] == ["run"]:
            return self._shell(call, " ".join(map(quoted, words[1:])), call.folder)
        if verb == "for-each-repo":
            rest = Options(words, ("--config",), in_order=True).operands
            return [_child(call, ["git", *rest], None)]
        valued = {"rebase": "-x --exec", "difftool": "-x --extcmd", "filter-branch": _FILTERS}
        if verb in valued:
            options = verb_options(words, valued[verb] + " -s -X -t")
            return self._shell(call, "\n".join(options.values(*valued[verb].split())), call.folder)
        if not verb or verb in _BUILT_IN.split() or words[:1] == ["--help"]:
            return []
        aliases = _aliases(call)
        call.is_add_on = not aliases
        return [inner for text in aliases for inner in self._alias(call, text)]

    def _alias(self, call: Call, text: str) -> list[Command]:
        if isinstance(text, Word):
            self.is_whole = False
        if text.startswith("!"):
            found = call.repository()
            return self._shell(
                call, _with_arguments(text[1:], call.arguments), found.root if found else None
            )
        words = [*call.before, *_split(text), *call.arguments]
        return [_child(call, ["git", *words], call.command.cwd)]

    def _shell(self, call: Call, text: str, folder: str | None) -> list[Command]:
        if not text:
            return []
        from builder_core.errors import BuilderError
        from builder_core.shell import reader

        env = dict(call.command.env)
        # Git hands its -c settings and its folder down to the programs that it starts.
        for number, (key, value) in enumerate(call.settings):
            env[f"GIT_CONFIG_KEY_{number}"], env[f"GIT_CONFIG_VALUE_{number}"] = key, value
            env["GIT_CONFIG_COUNT"] = str(number + 1)
        if call.git_folder:
            env["GIT_DIR"] = call.git_folder
        try:
            commands = reader.read(text, folder)
        except BuilderError:
            self.is_whole = False
            return []
        self.is_whole &= len(commands) <= _MAX_COMMANDS
        for command in commands[:_MAX_COMMANDS]:
            command.env = {**env, **command.env}
            command.via = (*call.command.via, f"git {call.verb}", *command.via)
        return commands[:_MAX_COMMANDS]


def is_git(command: Command) -> bool:
    return command.program == "git" or command.program.startswith("git-")


def _aliases(call: Call) -> list[str]:
    from builder_core.guards.classifier.git import config as git_config

    if f"git {call.verb}" in call.command.via:
        return []
    config = git_config.from_files(call)
    found = config.values(f"alias.{call.verb.lower()}")
    return found[-1:] if config.is_certain else found[-10:]


def _child(call: Call, words: list[str], folder: str | None) -> Command:
    outer = call.command
    via = (*outer.via, f"git {call.verb}")
    return Command(words, cwd=folder, env=outer.env, stdin=outer.stdin, via=via)


def _with_arguments(text: str, words: list[str]) -> str:
    """Git appends the arguments. An alias that defines a function reads them as "$@"."""
    given = " ".join(map(quoted, words))
    return text.replace('"$@"', given, 3) + " " + given


def _split(text: str) -> list[str]:
    """Git splits a plain alias at spaces and quotes, and expands nothing."""
    words: list[list[str]] = [[]]
    quote = ""
    letters = iter(text)
    for letter in letters:
        if letter == "\\" and quote != "'":
            words[-1].append(next(letters, ""))
        elif letter == quote or (not quote and letter in "'\""):
            quote = "" if quote else letter
            words[-1].append("")
        elif letter.isspace() and not quote:
            words.append([])
        else:
            words[-1].append(letter)
    return ["".join(word) for word in words if word]
