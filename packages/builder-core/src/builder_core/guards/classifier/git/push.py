"""Resolve a push to the refs that it changes on each remote."""

from __future__ import annotations

import os

from builder_core.guards.classifier.arguments import is_on
from builder_core.guards.classifier.git import config as git_config
from builder_core.guards.classifier.git import remotes
from builder_core.guards.classifier.git.call import Call
from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Word
from builder_core.shell.options import verb_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.guards.classifier.git.switching import Switched

_VALUED = "-o --push-option --repo --receive-pack --exec --recurse-submodules"
_FLAGS = (
    "--all --branches --mirror --delete --tags --dry-run --no-dry-run --porcelain --force "
    "--no-force --force-with-lease --no-force-with-lease --force-if-includes --thin --prune "
    "--set-upstream --progress --no-verify --verify --follow-tags --no-follow-tags --signed "
    "--atomic --quiet --verbose --help"
)
_WHY = {
    "push": "git push writes to a remote",
    "force-push": "a forced push can rewrite a remote's history",
    "push-delete": "this push deletes from a remote",
}
_HEADS, _TAGS = "refs/heads/", "refs/tags/"
#: Settings that cannot move a push, whatever their value.
_HARMLESS = ("http.", "credential.", "user.")
_THIS_BRANCH = (
    "git branch --show-current",
    "git rev-parse --abbrev-ref HEAD",
    "git symbolic-ref --short HEAD",
)
#: Any other push option can tell the server to do more, such as to merge.
_PLAIN_OPTIONS = """
    ci.skip merge_request.create merge_request.draft merge_request.target merge_request.title
    merge_request.description merge_request.label merge_request.assign"""
_SHOWN_COMMITS = 5
_MAX_SETTINGS = 100
_MAX_COMMITS = 500
_LOG = ("--no-show-signature", "--ignore-missing", f"-{_MAX_COMMITS}")


def _prints_branch(word: str) -> bool:
    inside = word.removeprefix("$(").removesuffix(")").strip("`").removesuffix("2>/dev/null")
    return isinstance(word, Word) and " ".join(inside.split()) in _THIS_BRANCH


class Update:
    def __init__(self, kind: str, source: str, target: str, exact: bool = True) -> None:
        self.kind = kind
        self.source = source
        #: A branch by its short name, any other ref in full.
        self.target = target.removeprefix(_HEADS)
        self.exact = exact
        self.is_of_a_branch = exact and "*" not in target and not self.target.startswith("refs/")


class Push:
    def __init__(self, call: Call, words: list[str], switched: Switched | None = None) -> None:
        self.call = call
        self.switched = switched
        self.options = options = verb_options(words, _VALUED, _FLAGS)
        self.is_idle = is_on(options, "--dry-run", "-n") or options.has("-h", "--help")
        self.places: list[tuple[str, bool]] = []
        if self.is_idle:
            return
        self.has_repository = call.repository() is not None
        self.config = git_config.from_git(call)
        head = call.ask("symbolic-ref", "-q", "HEAD") if self.has_repository else None
        self.branch = head.strip().removeprefix(_HEADS) if head else None
        if switched and switched.is_certain:
            self.branch = switched.branch or self.branch
        named = options.operands[0] if options.operands else options.value("--repo")
        self.remote = named or remotes.for_push(self.config, self.branch)
        self._refs: set[str] | None = None
        self._has_refs = True
        if len(call.settings) > _MAX_SETTINGS:
            # Each setting is tried on each URL and each ref, so many would take quadratic time.
            self.config, self.places = git_config.Config([]), [("unknown", False)]
        else:
            self.places = remotes.push_places(self.config, self.remote, call.folder)

    def sends(self) -> list[Send]:
        if self.is_idle:
            return []
        updates = self.updates() if self.places else []
        is_seen = self._is_all_seen()
        act = self._act(updates) if is_seen else ""
        found: dict[tuple[str, str], Send] = {}
        for place, exact in self.places:
            for update in updates:
                where = f"{place}#{update.target}"
                is_exact = exact and is_seen and update.exact
                found[update.kind, where] = Send(
                    update.kind,
                    where,
                    _WHY[update.kind],
                    exact=is_exact,
                    act=act if is_exact else "",
                    place=place if exact else "",
                    branch=update.target if update.is_of_a_branch else "",
                    preview=self._commits if update.source else None,
                    push=self,
                )
        if self._enters_submodules():
            why = "this push also pushes each submodule to its own remote"
            return [*found.values(), Send("push", "submodules#*", why, exact=False)]
        return list(found.values())

    def _act(self, updates: list[Update]) -> str:
        """The routine act, if that is all that the push does."""
        options = self.options
        asked = options.values("-o", "--push-option") or self.config.values("push.pushoption")
        is_plain = (
            self.call.verb == "push"
            and not is_on(options, "--force", "-f")
            and all(option.partition("=")[0] in _PLAIN_OPTIONS.split() for option in asked)
            and not any(spec.startswith("+") for spec in self._named() or self._default())
            and all(update.is_of_a_branch and self._is_commit(update.source) for update in updates)
        )
        if not is_plain or self.can_have_moved():
            return ""
        return "push-lease" if is_on(options, "--force-with-lease") else "push-branch"

    def _is_commit(self, source: str) -> bool:
        """A name that git does not know yet can be a tag that an earlier command makes."""
        is_hash = len(source) > 6 and not source.strip("0123456789abcdef")
        return is_hash or source.startswith((_HEADS, "HEAD"))

    def can_have_moved(self) -> bool:
        return bool(self.switched and self.switched.can_move(self.options.operands, self.config))

    def _sources(self) -> list[str]:
        return list(dict.fromkeys(u.source for u in self.updates() if u.source))

    def tips(self) -> list[str]:
        """What goes out, as words for `git log`."""
        return [f"--glob={s}" if "*" in s else s for s in self._sources() if s[0] != "-"]

    def tags(self) -> list[str]:
        """The tags that go out, as patterns for `git for-each-ref`."""
        tags = [_TAGS if s in ("refs/*", _TAGS + "*") else s for s in self._sources()]
        return [tag for tag in tags if tag.startswith(_TAGS)]

    def _commits(self) -> str:
        from builder_core.text import masking

        tips, known = self.tips(), ("--not", f"--remotes={self.remote}", "--")
        text = self.call.ask("log", "--format=%h %s", *_LOG, *tips, *known) if tips else ""
        lines = [
            "".join(filter(str.isprintable, line))[:80]
            for line in masking.mask(text or "").split("\n")[:-1]
        ]
        more = len(lines) - _SHOWN_COMMITS
        rest = f"and {'at least ' if len(lines) == _MAX_COMMITS else ''}{more} more"
        return "\n".join(lines[:_SHOWN_COMMITS] + ([rest] if more > 0 else []))

    def updates(self) -> list[Update]:
        options = self.options
        mirrors = git_config.is_true(self.config.value(f"remote.{self.remote}.mirror"))
        if mirrors or options.has("--mirror"):
            return [Update("force-push", "refs/*", "*")]
        found = [self._update(spec) for spec in self._named()]
        if options.has("--all", "--branches"):
            found.append(Update("push", _HEADS + "*", "*"))
        if options.has("--tags"):
            found.append(Update("push", _TAGS + "*", "*"))
        found = found or [self._update(spec) for spec in self._default()]
        if is_on(options, "--force", "-f") or is_on(options, "--force-with-lease"):
            for update in found:
                update.kind = "force-push" if update.kind == "push" else update.kind
        if options.has("--prune"):
            found += [Update("push-delete", "", u.target, u.exact) for u in found]
        return found + self._following_tags(found)

    def _named(self) -> list[str]:
        specs = []
        words = iter(self.options.operands[1:])
        deletes = self.options.has("-d", "--delete")
        for word in words:
            if _prints_branch(word) and self.branch and self.call.folder == self.call.command.cwd:
                word = word if self.call.git_folder else self.branch
            elif word == "tag":
                name = next(words, "")
                word = type(name)(_TAGS + name)
            if deletes:
                specs.append(type(word)(":" + word))
            elif not word.startswith("^"):
                specs.append(word if ":" in word or isinstance(word, Word) else self._mapped(word))
        return specs

    def _mapped(self, name: str) -> str:
        """Settings can send a plain local name to another name on the remote."""
        full = self._local(name)
        if full is None:
            return name
        for spec in self.config.values(f"remote.{self.remote}.push"):
            source, _, target = spec.lstrip("+").partition(":")
            start, star, end = source.partition("*")
            if target and (
                full.startswith(start) and full.endswith(end) if star else full == source
            ):
                target = target.replace("*", full[len(start) : len(full) - len(end)])
                return f"{'+' if spec.startswith('+') else ''}{full}:{target}"
        return self._to_upstream(full)

    def _to_upstream(self, full: str) -> str:
        merge = self.config.value(f"branch.{full.removeprefix(_HEADS)}.merge")
        follows = self.config.value("push.default") in ("upstream", "tracking")
        return f"{full}:{merge}" if merge and follows else full

    def _default(self) -> list[str]:
        specs = [s for s in self.config.values(f"remote.{self.remote}.push") if s[:1] != "^"]
        if specs:
            return specs
        if self.config.value("push.default") == "matching":
            return [":"]
        return [self._to_upstream(_HEADS + self.branch) if self.branch else "HEAD"]

    def _update(self, spec: str) -> Update:
        exact = not isinstance(spec, Word)
        kind = "force-push" if spec.startswith("+") else "push"
        source, colon, target = spec.removeprefix("+").rpartition(":")
        if not colon:
            source, target = target, ""
        if not source and not target:
            return Update(kind, _HEADS + "*", "*", exact)
        if source in ("HEAD", "@"):
            full = _HEADS + self.branch if self.branch else "HEAD"
            exact &= bool(self.branch or target)
        else:
            full = self._local(source) or source
        if target.startswith(("heads/", "tags/")):
            target = "refs/" + target
        elif target and not target.startswith("refs/"):
            # Git prefers the ref that the remote has. The local refs are the best sign of that.
            like = self._local(target) or full
            target = _TAGS + target if like.startswith(_TAGS) else target
        return Update(
            kind if source else "push-delete", full if exact else "HEAD", target or full, exact
        )

    def _local(self, name: str) -> str | None:
        """The full name of a local branch or tag."""
        if self._refs is None:
            listing = self.call.ask("for-each-ref", "--format=%(refname)", _HEADS, _TAGS)
            self._has_refs = listing is not None
            self._refs = set((listing or "").split("\n")) - {""}
            self._refs.update(
                _HEADS + new for new in (self.switched.created if self.switched else ())
            )
        names = (name, "refs/" + name, _HEADS + name, _TAGS + name)
        return next((full for full in names if full in self._refs), None)

    def _following_tags(self, updates: list[Update]) -> list[Update]:
        if is_on(self.options, "--follow-tags"):
            return [Update("push", _TAGS + "*", _TAGS + "*")]
        is_set = git_config.is_true(self.config.value("push.followtags"))
        if not is_set or self.options.has("--no-follow-tags"):
            return []
        # The setting applies to each push, so only a tag that looks new counts.
        tips = [u.source for u in updates if u.source.startswith(("refs/", "HEAD"))][:100]
        tips = [tip for tip in tips if "*" not in tip]
        new = self.call.ask("rev-list", *tips, "--not", f"--remotes={self.remote}", "--")
        commits = {*(new or "").split(), *(self.call.ask("rev-parse", *tips) or "").split()}
        listing = self.call.ask("for-each-ref", "--format=%(*objectname) %(refname)", _TAGS)
        rows = (row.partition(" ") for row in (listing or "").split("\n"))
        return [Update("push", tag, tag) for commit, _, tag in rows if commit in commits]

    def _is_all_seen(self) -> bool:
        settings = self.call.settings
        return (
            self.has_repository
            and self._has_refs
            and self.config.is_certain
            and not self.options.has("--receive-pack", "--exec")
            and not any(isinstance(v, Word) and not k.startswith(_HARMLESS) for k, v in settings)
            and not any(isinstance(w, Word) and w.startswith("-") for w in self.call.arguments)
        )

    def _enters_submodules(self) -> bool:
        mode = self.options.value("--recurse-submodules")
        mode = mode or self.config.value("push.recursesubmodules")
        if mode is None and git_config.is_true(self.config.value("submodule.recurse")):
            mode = "on-demand"
        if mode not in ("on-demand", "only") or self.options.has("--no-recurse-submodules"):
            return False
        found = self.call.repository()
        return found is not None and os.path.isfile(f"{found.root}/.gitmodules")
