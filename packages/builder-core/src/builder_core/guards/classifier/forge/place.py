"""The repository that a code host's client works on."""

from __future__ import annotations

import os

from builder_core.guards.classifier import hosts
from builder_core.guards.classifier.git import call as git_call
from builder_core.guards.classifier.git import config as git_config
from builder_core.guards.classifier.git import remotes
from builder_core.shell.command import Command, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.guards.classifier.forge.call import Call

_HOST_VARIABLES = {
    "gh": ("GH_HOST",),
    "glab": ("GITLAB_HOST", "GITLAB_URI", "GL_HOST"),
    "hub": ("GITHUB_HOST",),
}
_REPO_VARIABLES = {"gh": "GH_REPO", "glab": "GITLAB_REPO"}
_DEFAULT_HOSTS = {"gh": "github.com", "hub": "github.com", "glab": "gitlab.com"}
#: The clients prefer the remotes in this order.
_REMOTES = ("upstream", "github", "gitlab", "origin")
#: What belongs to an account, not to a repository.
_OF_ACCOUNT = ("gist", "ssh-key", "gpg-key", "codespace", "project", "org", "user", "admin")
_NAMES_A_REPO = ("create", "delete", "fork", "edit", "update", "archive", "unarchive", "sync")


class Place:
    def __init__(self, name: str, exact: bool = True) -> None:
        self.name = name
        self.exact = exact

    @property
    def is_local(self) -> bool:
        return hosts.is_local(self.name.partition("/")[0])


def of_call(call: Call) -> Place:
    options = call.options
    first = options.operands[0] if options.operands else ""
    owner = options.value("--org", "--owner", "--group")
    if call.noun in ("secret", "variable"):
        owner = owner or options.value("-o", "-g")
        if call.has_flag("-u", "--user"):
            return under_host(call, "user")
    if call.noun == "repo" and call.verb in _NAMES_A_REPO and first and not call.middle:
        # A name with no owner belongs to whoever is logged in.
        return named(call, first) if "/" in first else under_host(call, Word(first))
    if call.noun in _OF_ACCOUNT or (owner and call.noun != "repo"):
        return under_host(call, owner or ("gists" if call.noun == "gist" else "user"))
    if call.noun in ("pr", "issue"):
        places = {_of_page(url) for url in options.operands if "://" in url}
        if places:
            return Place(min(places), len(places) == 1 and not isinstance(first, Word))
        if isinstance(first, Word):
            return Place(current(call).name, exact=False)  # it can be a URL
    return current(call)


def names_a_number(call: Call) -> bool:
    """Whether the one operand is not known, but its text says that it is a number and no URL."""
    if len(call.options.operands) != 1:
        return False
    word = call.options.operands[0].lower()
    if word.startswith("$(gh pr view --json number "):
        return True
    last = word.strip("${}").rpartition("_")[2]
    return word.startswith("$") and last in ("n", "pr", "mr", "num", "number", "id", "iid")


def current(call: Call) -> Place:
    """The repository that an option, a variable or the folder gives."""
    given = call.options.value("-R", "--repo", *(("-r",) if call.program == "tea" else ()))
    given = given or _variable(call, _REPO_VARIABLES.get(call.program, ""))
    if given:
        return named(call, given)
    return _of_remotes(call) or Place(host(call), exact=False)


def named(call: Call, name: str) -> Place:
    first, _, rest = name.partition("/")
    exact = not isinstance(name, Word)
    if "://" in name or "@" in first:
        return Place(remotes.place(name) or "localhost", exact)
    # A GitLab group can have subgroups, so three parts need not start with a host.
    if "/" in rest and (call.program != "glab" or "." in first or ":" in first):
        return Place(f"{first.lower()}/{rest.removesuffix('.git')}", exact)
    return under_host(call, type(name)(name.removesuffix(".git")))


def under_host(call: Call, path: str) -> Place:
    name = host(call)
    is_known = "$" not in name and name != call.program and not isinstance(path, Word)
    return Place(f"{name}/{path}", is_known)


def host(call: Call) -> str:
    variables = (_variable(call, name) for name in _HOST_VARIABLES.get(call.program, ()))
    given = call.options.value("--hostname") or next(filter(None, variables), None)
    if given:
        return hosts.split_url(given)[0]
    here = _of_remotes(call) if call.program != "gh" else None
    return here.name.partition("/")[0] if here else _DEFAULT_HOSTS.get(call.program, call.program)


def _variable(call: Call, name: str) -> str | None:
    return call.command.env.get(name, os.environ.get(name))


def _of_page(url: str) -> str:
    name, path = hosts.split_url(url)
    path = path.partition("/-/")[0] if "/-/" in path else "/".join(path.split("/")[:3])
    return name.removeprefix("www.") + path


def _of_remotes(call: Call) -> Place | None:
    git = git_call.Call(Command(["git"], cwd=call.command.cwd, env=call.command.env))
    if git.repository() is None:
        return None
    config = git_config.from_git(git)
    places: dict[str, str] = {}
    for remote, url in config.named("remote", "url"):
        found = remotes.place(remotes.rewritten(config, url) or url)
        if found := found or remotes.place(url):
            places.setdefault(remote, found)
    for remote, choice in config.named("remote", f"{call.program}-resolved"):
        if remote in places and choice != "head":
            path = choice.removeprefix("base").removeprefix(":")
            name = places[remote].partition("/")[0]
            return Place(f"{name}/{path.removeprefix(name + '/')}" if path else places[remote])
    # A client skips the remotes on a host where it has no login.
    usual = _DEFAULT_HOSTS.get(call.program, "") + "/"
    places = {name: at for name, at in places.items() if at.startswith(usual)} or places
    preferred = [places[remote] for remote in _REMOTES if remote in places]
    if preferred:
        return Place(preferred[0])
    return Place(min(places.values()), len(set(places.values())) == 1) if places else None
