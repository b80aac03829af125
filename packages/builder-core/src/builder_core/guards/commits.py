"""What a command tells the commit guard: a hook that it skips, and the subjects that it writes."""

from __future__ import annotations

from builder_core.guards.classifier.arguments import file_text, is_on
from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options, verb_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.guards.classifier.git.call import Call

_FORGES = ("gh", "glab")
#: The verbs that a hook can stop, with their options that take a value.
_HOOKED = {
    "commit": "-m -F -C -c -t --message --file --reuse-message --reedit-message --template "
    "--author --date --cleanup --fixup --squash --trailer --pathspec-from-file",
    "merge": "-m -F -s -X --message --file --strategy --strategy-option --into-name",
    "push": "-o --push-option --repo --receive-pack --exec",
    "rebase": "-x -s -X --exec --onto --strategy --strategy-option",
    "pull": "-s -X --strategy --strategy-option",
    "am": "--directory --exclude --include",
    "cherry-pick": "",
    "revert": "",
}
_FLAGS = "--no-verify --verify --no-verbose --dry-run --no-dry-run --abort --quit --help"
#: The variables of hook managers that turn hooks off, and the values that do. None is any value.
_SWITCHES = {
    "HUSKY": ("0",),
    "HUSKY_SKIP_HOOKS": ("1", "true"),
    "LEFTHOOK": ("0", "false"),
    "LEFTHOOK_EXCLUDE": None,
    "OVERCOMMIT_DISABLE": ("1", "true"),
    "PREK_SKIP": None,
    "SKIP": None,
    "SKIP_SIMPLE_GIT_HOOKS": ("1",),
}


def skipped_hook(command: Command) -> str | None:
    """A few words that name the skip, or None."""
    return next(filter(None, map(_skip, _git_calls(command))), None)


def subjects(command: Command) -> list[tuple[str, str, str | None]]:
    """What each subject is, its text, and the folder that the program runs in."""
    if command.program in _FORGES:
        title = _title(command)
        return [("pull request title", title, command.cwd)] if title else []
    found = ((_subject(call), call.folder) for call in _git_calls(command))
    return [("commit subject", subject, folder) for subject, folder in found if subject]


def _git_calls(command: Command) -> list[Call]:
    if command.program in _FORGES:
        return []
    from builder_core.guards.classifier.git.nested import Unfolded, is_git

    return Unfolded(command).calls if is_git(command) or command.program == "hub" else []


def _options(call: Call) -> Options | None:
    """None if the call changes nothing."""
    # -S and -u take a value only in the same word, as in -uno. Its letters are no options.
    words = [_without_attached(word) for word in call.arguments]
    options = verb_options(words, _HOOKED[call.verb], _FLAGS)
    is_dry = is_on(options, "--dry-run", "-n" if call.verb == "push" else "")
    if is_dry or options.has("-h", "--help", "--abort", "--quit"):
        return None
    return options


def _without_attached(word: str) -> str:
    if word.startswith("-") and " " not in word:
        for place, letter in enumerate(word[1:], 2):
            if letter in "Su":
                return word[:place]
            if letter not in "aeinopqsvz":
                break
    return word


def _skip(call: Call) -> str | None:
    if call.verb == "config":
        words = Options(call.arguments, ("-f", "--file", "--type")).operands
        key, value = [*words[words[:1] == ["set"] :], "", "unset"][:2]
        is_off = key.lower() == "core.hookspath" and value.rstrip("/") in ("", "/dev/null")
        return "core.hooksPath set to nothing" if is_off and len(words) > 1 else None
    options = _options(call) if call.verb in _HOOKED else None
    if options is None:
        return None
    names = ("--no-verify", "--verify", *(("-n",) if call.verb in ("commit", "am") else ()))
    given = [name for name, _ in options.pairs if name in names]
    if given and given[-1] != "--verify":
        return f"git {call.verb} {given[-1]}"
    if any(key == "core.hookspath" for key, _ in call.settings):
        return f"git {call.verb} with another core.hooksPath"
    for name, values in _SWITCHES.items():
        setting = call.command.env.get(name)
        if setting and (values is None or setting in values or isinstance(setting, Word)):
            return (
                f"git {call.verb} with {name}={setting if values and setting in values else '...'}"
            )
    return None


def _subject(call: Call) -> str | None:
    options = _options(call) if call.verb == "commit" else None
    if options is None or options.has("--fixup", "--squash", "-C", "--reuse-message"):
        return None
    texts: list[str | None] = [*options.values("-m", "--message")]
    if path := options.value("-F", "--file"):
        texts = [file_text(call.command, path, call.folder)]
    text = next((text for text in texts if text is None or text.strip()), None)
    if text is None or isinstance(text, Word):
        return None
    return text.strip().partition("\n")[0].rstrip()


def _title(command: Command) -> str | None:
    from builder_core.guards.classifier.forge import call as forge_call

    call = forge_call.Call(command)
    if call.is_help or call.noun != "pr" or call.verb not in ("create", "edit", "update"):
        return None
    title = call.options.value("-t", "--title")
    if title is None or isinstance(title, Word):
        return None
    # GitLab keeps the draft mark in the title, and drops it before the merge.
    return title.removeprefix("Draft: ") if command.program == "glab" else title
