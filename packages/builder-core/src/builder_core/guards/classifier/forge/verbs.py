"""The clients of code hosts: gh, glab, hub and tea."""

from __future__ import annotations

from builder_core.guards.classifier import arguments
from builder_core.guards.classifier.forge.call import Call
from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Command, Word

#: Nouns that never write to the host.
_QUIET = """
    alias attestation auth browse changelog check-update clone compare completion config copilot
    duo extension licenses login logins logout mcp models open preview ruleset search status
    version whoami ci-status"""
#: Under these nouns each verb writes, but for those in _READS. So a new verb is held.
_NOUNS = """
    pr issue repo release label milestone ci codespace variable agent-task org cache gist gpg-key
    ssh-key deploy-key project run secret workflow schedule securefile snippet token user job
    cluster opentofu iteration runner discussion branch branches webhooks actions admin times
    notifications"""
_READS = """
    list ls l view show get status diff checks checkout co clone download watch search s logs
    trace lint compile export contributors issues approvers events artifact field-list item-list
    set-default verify verify-asset check browse open credits garden code jupyter forward labels
    graph get-token update-kubeconfig check-manifest-usage init read-file read-dir ports"""
#: A noun that is not known is an extension, and these verbs tell that it sends.
_WRITES = """
    create add delete remove edit update set merge close reopen comment reply review approve submit
    publish push upload deploy release send post run trigger sync resolve transfer invite migrate
    migrate-repo archive rename cancel rerun"""
_TALK = """
    create c edit e update comment note close reopen review approve lgtm a reject revoke unapprove
    ready lock unlock pin unpin subscribe unsubscribe sub unsub todo add-todo resolve unresolve"""
_HUB_OWN = "api pr pull-request issue release gist create delete fork browse compare ci-status"
_BODY_FILES = ("--body-file", "--notes-file", "--env-file", "--file")
_MAX_ALIASES = 3
_ACTS = {
    "pr create": "pr-open",
    "pr edit": "pr-edit",
    "pr update": "pr-edit",
    "pr ready": "pr-ready",
    "pr comment": "comment",
    "pr review": "comment",
    "pr note": "comment",
    "pr note create": "comment",
    "pr note resolve": "resolve-thread",
    "issue comment": "comment",
    "issue note": "comment",
    "run rerun": "ci-rerun",
    "ci retry": "ci-rerun",
}
_NOTE_VERBS = ("create", "resolve", "reopen", "update", "delete")
_TEXTS = {
    "gh": ("-t", "--title", "-b", "--body"),
    "glab": ("-t", "--title", "-m", "--message", "-d", "--description"),
}


def sends(command: Command) -> list[Send]:
    if command.program == "hub" and " ".join(command.words[1:2]) not in _HUB_OWN.split():
        return _as_git(command, command.words[1:])
    call = Call(command)
    if call.is_help or not call.noun or call.noun in _QUIET.split():
        return []
    if call.noun == "api":
        from builder_core.guards.classifier.forge import api as forge_api

        return forge_api.sends(call)
    if call.noun not in _NOUNS.split() and (found := _of_alias(command)) is not None:
        return found
    kind = _kind(call)
    pushes = _as_git(command, ["push", "origin", "HEAD"]) if _also_pushes(call) else []
    if kind is None:
        return pushes
    from builder_core.guards.classifier.forge import place as forge_place

    place = forge_place.of_call(call)
    if place.is_local:
        return pushes
    name = " ".join(filter(None, (call.program, call.noun, *call.middle, call.verb)))
    name = name.replace("glab pr", "glab mr")
    why = f"{name} can still push" if call.has_flag("--dry-run") else f"{name} writes to the host"
    files = arguments.body_files(command, _body_files(call))
    send = Send(kind, place.name, why, exact=place.exact and call.is_known, files=files)
    if call.program in _TEXTS and call.noun in ("pr", "issue", "run", "ci"):
        from builder_core.guards.classifier.forge import routine

        texts = call.options.values(*_TEXTS[call.program])
        texts += routine.file_texts(command, _body_files(call))
        if not place.exact and forge_place.names_a_number(call):
            place = forge_place.current(call)
        routine.mark(send, _act(call, kind), place.name if place.exact else "", texts)
    return [send, *pushes]


def _act(call: Call, kind: str) -> str:
    options, words = call.options, [call.noun, *call.middle, call.verb]
    operands = options.operands
    if call.verb == "note" and operands and operands[0] in _NOTE_VERBS:
        words, operands = [*words, operands[0]], operands[1:]
    act = _ACTS.get(" ".join(words), "")
    # A value that is not known can be any option, unless it stands for the one operand.
    is_hidden = any(isinstance(word, Word) for word in operands[1:]) or any(
        mark in name for name, _ in options.pairs for mark in "$`"
    )
    is_verdict = call.verb == "review" and (
        not call.has_flag("-c", "--comment") or options.has("-a", "--approve")
    )
    does_more = (kind != "forge" and act != "ci-rerun") or options.has("--target-project")
    if is_hidden or is_verdict or does_more:
        return ""
    return "pr-ready" if call.verb == "update" and call.has_flag("-r", "--ready") else act


def _kind(call: Call) -> str | None:
    noun, verb, options = call.noun, call.verb, call.options
    if not call.is_known:
        return "forge-admin"
    if call.program == "hub" and call.command.words[1] in ("create", "delete", "fork"):
        return "forge-admin"
    if noun == "comment" or call.command.words[1] == "pull-request":
        return "forge"
    if noun == "stack":
        return "forge-admin" if verb in ("sync", "submit", "push", "merge", "reorder") else None
    if noun not in _NOUNS.split():
        named = {noun, verb, *call.middle} & set(_WRITES.split())
        return "forge-admin" if named and not call.has_flag("--dry-run") else None
    if call.program == "glab" and (noun, verb) == ("repo", "archive"):
        return None  # a download, unlike the same words in gh
    if (noun, verb) == ("label", "clone"):
        return "forge-admin"  # it copies labels into a repository on the host
    if not verb or verb.isdecimal() or verb in _READS.split() or _stays_here(call):
        return None
    if call.program == "tea" and "/" in verb:
        return None
    if noun == "codespace" and verb in ("ssh", "cp"):
        if verb == "ssh":
            return "remote" if options.operands or call.command.has_input else None
        return "copy" if "".join(options.operands[-1:]).startswith("remote:") else None
    deletes = call.has_flag("--delete-branch", "--delete-last") or (
        verb == "close" and call.has_flag("-d")
    )
    merges = call.has_flag("--auto-merge")
    is_talk = noun in ("pr", "issue", "discussion") and verb in _TALK.split() and not call.middle
    return "forge" if is_talk and not deletes and not merges else "forge-admin"


def _stays_here(call: Call) -> bool:
    """Whether an option turns a writing verb into a read or a local act."""
    words = (call.noun, call.verb)
    if call.noun in ("pr", "issue") and call.verb in ("create", "comment"):
        # The person sends the form in the browser. With --head, gh has no branch to push.
        is_dry = call.has_flag("--dry-run") and call.options.has("-H", "--head")
        return is_dry or call.has_flag("-w", "--web")
    if call.verb == "note":
        return call.options.operands[:1] == ["list"]
    if words == ("repo", "sync"):
        return not call.options.operands
    if words == ("issue", "develop"):
        return call.has_flag("-l", "--list")
    return call.has_flag("--dry-run", "--no-store")


def _also_pushes(call: Call) -> bool:
    if call.noun != "pr":
        return False
    if call.program == "glab" and call.verb == "create":
        return call.has_flag("--push", "--fill", "-f")
    return call.program == "hub" and call.has_flag("-p", "--push")


def _as_git(command: Command, words: list[str]) -> list[Send]:
    from builder_core.guards.classifier.git import verbs as git

    return git.sends(Command(["git", *words], cwd=command.cwd, env=command.env, via=command.via))


def _body_files(call: Call) -> list[str]:
    options = call.options
    names = options.values(*_BODY_FILES, *(("-F",) if call.noun != "workflow" else ()))
    if call.noun in ("gist", "snippet") and call.verb == "create":
        names += options.operands or ["-"]
    if call.noun == "gist":
        names += options.values("-a", "--add")
    if call.noun == "release" and call.verb in ("create", "upload"):
        names += [type(word)(word.partition("#")[0]) for word in options.operands[1:]]
    return names


def _of_alias(command: Command) -> list[Send] | None:
    if command.program not in ("gh", "glab") or isinstance(command.words[1], Word):
        return None
    from builder_core.guards.classifier.forge import aliases

    text = aliases.expansion(command)
    if text is None:
        return None
    from builder_core.errors import BuilderError
    from builder_core.guards.classifier import classify
    from builder_core.shell import reader

    unread = [Send("other", command.program, "builder cannot read this alias", exact=False)]
    try:
        inner = reader.read(text, command.cwd)
    except BuilderError:
        return unread
    if command.via.count("alias") >= _MAX_ALIASES or len(inner) > 20:
        return unread
    for each in inner:
        each.env, each.via = {**command.env, **each.env}, (*command.via, "alias", *each.via)
    return [send for each in inner for send in classify.of_command(each)]
