"""Git: pushes, mail, and the bridges to other version control."""

from __future__ import annotations

import os

from builder_core.guards.classifier import hosts
from builder_core.guards.classifier.arguments import is_on, locate
from builder_core.guards.classifier.git.call import Call
from builder_core.guards.classifier.git.nested import Unfolded, is_git
from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.guards.classifier.git.push import Push


_RECIPIENTS = ("--to", "--cc", "--bcc")


def mailed_patches(call: Call) -> list[Send]:
    options = Options(call.arguments, (*_RECIPIENTS, "--smtp-server", "--from", "--subject"))
    if is_on(options, "--dry-run") or options.has("-h", "--help", "--dump-aliases"):
        return []
    if call.verb == "imap-send":
        return [Send("message", "imap", "git imap-send uploads mail", exact=False)]
    # Port 25 on loopback is a relay. Any other port there is a test's mail sink.
    server = options.value("--smtp-server") or ""
    port = server.rpartition(":")[2] if ":" in server else options.value("--smtp-server-port")
    if hosts.is_local(server) and port not in (None, "25", "465", "587"):
        return []
    paths = (locate(call.folder, word) for word in options.operands)
    files = tuple(path for path in paths if path and os.path.isfile(path))
    lists = options.values(*_RECIPIENTS)
    exact = options.has("--to") and not any(isinstance(word, Word) for word in lists)
    exact &= not options.has("--to-cmd", "--cc-cmd")
    names = (name for word in lists for name in word.split(","))
    addresses = dict.fromkeys(name.rpartition("<")[2].strip("> ").lower() for name in names)
    return [
        Send("message", address, "git send-email sends mail", exact=exact, files=files)
        for address in addresses or ["mail"]
    ]


#: Add-ons that send, and which of their verbs do. With no verbs, the add-on itself sends.
_ADD_ONS = {
    "annex": "sync push copy move export assist",
    "branchless": "submit",
    "bug": "push",
    "cl": "upload land",
    "cvsexportcommit": "",
    "delete-branch": "",
    "delete-tag": "",
    "flow": "publish",
    "ftp": "push init catchup",
    "lfs": "lock unlock",
    "p4": "submit commit",
    "pull-request": "",
    "review": "",
    "spr": "update merge",
    "subrepo": "push",
    "svn": "dcommit set-tree commit-diff branch tag",
    "town": "sync ship propose",
}
#: Any other add-on sends if its name or its verb is one of these.
_SENDING = ("push", "publish", "deploy", "upload", "submit")
_TARGET_KEYS = ("remote.", "branch.", "push.", "url.", "alias.", "include", "submodule.")
_CONFIG_READS = ("--get", "--get-all", "--get-regexp", "--get-urlmatch", "-l", "--list")
#: Verbs of a code host's client that change the local branch, the remotes or the default one.
_FORGE_MOVES = "checkout co switch develop fork clone rename set-default remote alias"
_BRANCH_MOVES = "-m -M -c -C -u -t --move --copy --track --set-upstream-to --unset-upstream"


def sends(command: Command) -> list[Send]:
    unfolded = Unfolded(command)
    found = [send for call in unfolded.calls for send in _sends(call)]
    if unfolded.others:
        from builder_core.guards.classifier import classify

        found += [send for other in unfolded.others for send in classify.of_command(other)]
    if not unfolded.is_whole:
        why = "git runs a command that builder cannot read"
        found.append(Send("other", "git", why, exact=False))
    if found and (unfolded.others or any(map(_retargets, unfolded.calls))):
        for send in found:  # an alias can switch to another branch, and then push
            send.act = ""
    return found


def sends_after(moves: list[Command], command: Command) -> list[Send] | None:
    """The sends of a `git push` that follows a change of branch. None if they are not certain."""
    from builder_core.guards.classifier.git.push import Push
    from builder_core.guards.classifier.git.switching import Switched

    call = Call(command)
    if command.program != "git" or call.verb != "push":
        return None
    push = Push(call, call.arguments, Switched(moves, call))
    return None if push.is_idle or push.can_have_moved() else push.sends()


def retargets(command: Command) -> bool:
    """Whether the command can change where a later push goes."""
    if command.program in ("gh", "glab", "hub", "tea"):
        words = Options(command.words[1:], ("-R", "--repo")).operands[:2]
        moves = any(word in _FORGE_MOVES.split() for word in words)
        return moves or words in (["repo", "create"], ["pr", "merge"], ["pr", "close"])
    if not is_git(command):
        return False
    unfolded = Unfolded(command)
    return not unfolded.is_whole or any(map(_retargets, unfolded.calls))


def _sends(call: Call) -> list[Send]:
    if push := _push(call):
        return push.sends()
    if isinstance(call.verb, Word):
        return [Send("other", "git", "git runs a verb that builder cannot see", exact=False)]
    if call.verb in ("send-email", "imap-send"):
        return mailed_patches(call)
    return _add_on(call) if call.is_add_on else []


def _push(call: Call) -> Push | None:
    words = _as_push(call)
    if words is None:
        return None
    from builder_core.guards.classifier.git.push import Push

    return Push(call, words)


def _as_push(call: Call) -> list[str] | None:
    """The arguments of a `git push` with the same effect."""
    if call.verb in ("push", "send-pack", "http-push"):
        return call.arguments
    if call.verb not in ("subtree", "lfs"):
        return None
    valued = ("-P", "--prefix", "-m", "--message", "-b", "--branch", "--annotate", "--onto")
    options = Options(call.arguments, valued)
    if options.operands[:1] != ["push"] or options.has("-h", "--help"):
        return None
    remote, refs = options.operands[1:2], options.operands[2:]
    if call.verb == "subtree":
        # Subtree names the remote's branch, and makes the commit itself.
        plus = "+" if refs and refs[0].startswith("+") else ""
        return remote + [type(r)(f"{plus}HEAD:{r.lstrip('+').rpartition(':')[2]}") for r in refs]
    if options.has("-d", "--dry-run"):
        return None
    return [*remote, *(["--all"] if options.has("-o", "--object-id") or not refs else refs)]


def _add_on(call: Call) -> list[Send]:
    options = Options(call.arguments)
    if options.has("-h", "--help", "--dry-run", "--version"):
        return []
    if call.verb in ("svn", "p4", "review", "ftp") and options.has("-n"):
        return []
    reads = ("-d", "--download", "-l", "--list", "-s", "--setup", "-x", "--cherrypick", "-m")
    if call.verb == "review" and options.has(*reads):
        return []
    is_named = call.verb.startswith(_SENDING) or call.verb.endswith(_SENDING)
    verbs = _ADD_ONS.get(call.verb, "" if is_named else " ".join(_SENDING)).split()
    named = [w for w in options.operands[: 2 if call.verb == "flow" else 1] if w in verbs]
    if call.verb == "flow" and "finish" in options.operands and options.has("-p", "--push"):
        named = ["finish"]
    if verbs and not named:
        return []
    if named in (["copy"], ["move"]) and not options.has("-t", "--to"):
        return []
    name = " ".join(["git", call.verb, *named])
    return [Send("push", f"git {call.verb}", f"{name} writes to a server", exact=False)]


def _retargets(call: Call) -> bool:
    verb, words = call.verb, call.arguments
    if verb in ("switch", "clone", "init", "bisect") or isinstance(verb, Word):
        return True
    if verb == "checkout":
        return "--" not in words[:-1]
    valued = ("-f", "--file", "--type") if verb == "config" else ()
    options = Options(words, ("--onto", "--exec", "-x", "-X", "-s") if verb == "rebase" else valued)
    first = options.operands[0] if options.operands else ""
    if verb == "branch":
        return options.has(*_BRANCH_MOVES.split())
    if verb == "remote":
        return first in ("add", "set-url", "rename", "remove", "rm")
    if verb == "config":
        return _changes_target(options)
    if verb == "tag":
        # A later push of this name is then a tag, not a branch.
        return bool(first) and not options.has("-l", "--list", "-v", "--verify")
    if verb in ("rebase", "symbolic-ref"):
        return len(options.operands) > 1 or options.has("--continue", "--abort", "--skip")
    return (verb, first) in (("stash", "branch"), ("worktree", "add"), ("worktree", "move"))


def _changes_target(options: Options) -> bool:
    words = options.operands
    if options.has(*_CONFIG_READS) or words[:1] in (["get"], ["list"]):
        return False
    if options.has("-e", "--edit") or words == ["edit"]:
        return True
    removes = options.has("--unset", "--unset-all", "--remove-section")
    return (removes or len(words) > 1) and any(
        isinstance(word, Word) or f"{word.lower()}.".startswith(_TARGET_KEYS)
        for word in (words[1:2] if words[:1] in (["set"], ["unset"]) else words[:1])
        + (words[1:] if words[:1] in (["rename-section"], ["remove-section"]) else [])
    )
