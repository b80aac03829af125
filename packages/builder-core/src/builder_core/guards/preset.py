"""The everyday preset: routine acts on a repository's own remotes.

An agent can edit a repository's remotes. So the own remotes are a list of `PLACE#DEFAULT-BRANCH`
that builder takes once and keeps in its own state.
"""

from __future__ import annotations

import os

from builder_core.guards.classifier.git import config as git_config
from builder_core.guards.classifier.git import remotes
from builder_core.guards.classifier.git.call import Call
from builder_core.guards.classifier.send import PUSHES, ROUTINE, Send
from builder_core.ledger.rules import Rule
from builder_core.shell.command import Command
from builder_core.system import files, paths

#: The effect and the kind of its row. A release with no presets ignores that effect.
EFFECT, NAME = "preset", "everyday"
COMMAND = f"builder rules {EFFECT} {NAME}"
ALLOWS = tuple(ROUTINE.values())
ASKS = (
    "a push to the default branch or a long-lived one, such as develop, production or release/*",
    "a plain force, a tag or a deletion",
    "a merge, an approval or a release",
    "another repository, or a remote that is added later",
    "each other kind of send",
)
_LONG_LIVED = r"""(?ix)
    main | master | trunk | mainline | default | dev | devel | develop | development | next
    | integration | qa | uat | preview | canary | beta | nightly | live | (gh-)?pages
    | (releases? | stable | lts | maint | maintenance | prod | production | pre-?prod | stage
       | staging) (/.* | [-_]?v?\d.*)?
    | (support | env | deploy)/.*
    | v\d+ | v?\d+(\.(\d+|x))+ | v?\d[\d.x-]*-(stable|lts|maintenance)
"""


def _defaults(call: Call) -> dict[str, str]:
    """The default branch of each remote, where git has recorded it."""
    listing = call.ask("for-each-ref", "--format=%(refname) %(symref)", "refs/remotes/**/HEAD")
    found = {}
    for head, _, target in (row.partition(" ") for row in (listing or "").splitlines()):
        folder = head.removesuffix("HEAD")
        found[folder.removeprefix("refs/remotes/")[:-1]] = target.removeprefix(folder)
    return found


def remotes_now(folder: str | None) -> list[str]:
    call = Call(Command(["git"], cwd=folder))
    if call.repository() is None:
        return []
    config, defaults, found = git_config.from_git(call), _defaults(call), []
    for name, url in config.named("remote", "url"):
        fetched = remotes.place(remotes.rewritten(config, url) or url) or remotes.place(url)
        places = [fetched, *(place for place, _ in remotes.push_places(config, name, folder))]
        found += [f"{place}#{defaults.get(name, '')}" for place in places if place]
    return [each for each in dict.fromkeys(found) if each.isprintable() and " " not in each]


def _note(rule: Rule, repository: str) -> str:
    import hashlib

    return paths.home("remotes", f"{rule.id}-{hashlib.sha256(os.fsencode(repository)).hexdigest()}")


def note_remotes(rules: list[Rule], repository: str | None, *, again: bool = False) -> None:
    """For a preset that holds everywhere, take the remotes of a repository that has a session."""
    for rule in rules:
        is_everywhere = rule.effect == EFFECT and rule.repository is None
        if repository and is_everywhere and (again or not os.path.isfile(_note(rule, repository))):
            files.write(_note(rule, repository), "\n".join(remotes_now(repository)))


def own_remotes(rule: Rule, repository: str | None, *, has_session: bool) -> list[str]:
    """A repository that only the agent went into, such as a clone that it made, has none."""
    if repository is None or rule.repository not in (None, repository):
        return []
    if rule.repository:
        return rule.destination.split()
    if os.path.isfile(_note(rule, repository)):
        return files.read(_note(rule, repository)).split()
    return remotes_now(repository) if has_session else []


def places(own: list[str]) -> list[str]:
    return list(dict.fromkeys(each.partition("#")[0] for each in own))


def covers(own: list[str], send: Send, folder: str | None) -> bool:
    if send.act not in ROUTINE or send.place.lower() not in map(str.lower, places(own)):
        return False
    if not send.branch:
        return send.kind not in PUSHES
    import re  # session start loads this file, and judges no send

    if re.fullmatch(_LONG_LIVED, send.branch):
        return False
    noted = [each.partition("#")[2] for each in own]
    now = _defaults(Call(Command(["git"], cwd=folder))).values()
    return send.branch.lower() not in map(str.lower, (*noted, *now))
