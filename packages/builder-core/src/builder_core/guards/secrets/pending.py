"""What the earlier commands of a call would add to its push."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from builder_core.guards.classifier.arguments import is_on, locate
from builder_core.guards.classifier.git.call import Call
from builder_core.guards.classifier.git.nested import Unfolded, is_git
from builder_core.guards.secrets import findings
from builder_core.guards.secrets.findings import Finding
from builder_core.guards.secrets.history import Ask
from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options, verb_options
from builder_core.text import patch

_VALUED = (
    "-m -F -C -c -t --message --file --reuse-message --reedit-message --template --author --date "
    "--cleanup --fixup --squash --trailer --pathspec-from-file --chmod"
)
#: These can put the commits that they name, or those of HEAD, under the name that is pushed.
_MOVES = ("merge", "cherry-pick", "rebase", "reset", "checkout", "switch", "branch", "tag")


def written(commands: list[Command]) -> dict[str, str]:
    """The text that these commands show for each file that they write, by its real path."""
    texts: dict[str, str] = {}
    for command in commands:
        names = [*command.writes, *(command.words[1:] if command.program == "tee" else ())]
        words = command.words[1:] if command.program in ("echo", "printf") else []
        text = command.stdin or " ".join(words)
        for path in filter(None, (locate(command.cwd, name) for name in names if text)):
            path = os.path.realpath(path)
            texts[path] = texts.get(path, "") + text.removesuffix("\n") + "\n"
    return texts


class Pending:
    def __init__(self, earlier: list[Command], root: str) -> None:
        self._root, self._earlier = os.path.realpath(root), earlier
        #: More revisions whose commits the push can carry.
        self.revisions: list[str] = []
        self._messages: list[Finding] = []
        self._commits = False
        #: Paths that get committed. Each list takes more: tracked files, new ones, ignored ones.
        self._specs: list[list[str]] = [[], [], []]
        added: list[tuple[int, list[str]]] = []
        for call in (call for each in earlier if is_git(each) for call in Unfolded(each).calls):
            found = call.repository()
            if found and os.path.realpath(found.root) == self._root:
                self._read(call, added)

    def _read(self, call: Call, added: list[tuple[int, list[str]]]) -> None:
        options = verb_options(call.arguments, _VALUED, "--all --force --update --dry-run")
        if call.verb in ("commit", "merge", "tag"):
            self._messages += findings.in_text("\n".join(call.arguments), "a message in this call")
            self._messages += findings.in_text(call.command.stdin or "", "a message in this call")
            for name in options.values("-F", "--file"):
                self._messages += findings.in_file(locate(call.folder, name) or "", name)
        if call.verb in _MOVES:
            names = Options(call.arguments, ("-m", "-F")).operands
            self.revisions += [name for name in names if name.isprintable() and name[:1] != "-"]
            is_plain_switch = call.verb in ("checkout", "switch") and len(call.arguments) == 1
            self.revisions += [] if is_plain_switch else ["HEAD"]
        elif is_on(options, "--dry-run"):
            return
        elif call.verb in ("add", "stage") and not options.has("-n"):
            is_forced, is_update = options.has("-f", "--force"), options.has("-u", "--update")
            whole = is_update or options.has("-A", "--all", "--pathspec-from-file")
            reach = 0 if is_update else 2 if is_forced else 1
            added.append((reach, self._paths(call, options) or [":/"] * whole))
        elif call.verb == "commit":
            self._commits = True
            self.revisions.append("HEAD")
            own = [":/"] if options.has("-a", "--all") else self._paths(call, options)
            for reach, specs in (*added, (0, own)):
                for each in self._specs[: reach + 1]:
                    each += specs
            added.clear()

    def _paths(self, call: Call, options: Options) -> list[str]:
        """The operands as pathspecs from the root. One that is not known stands for its folder."""
        prefix = os.path.relpath(os.path.realpath(call.folder or self._root), self._root)
        specs = []
        for word in options.operands:
            is_glob = not any(sign in word for sign in "$`{\0")
            name = word if not isinstance(word, Word) or is_glob else "."
            if name.startswith((":!", ":^")):
                specs.append(":!" + os.path.normpath(os.path.join(prefix, name[2:])))
            elif name.startswith(":"):
                specs.append(name)
            else:
                folder, last = os.path.split(os.path.join(self._root, prefix, name))
                path = os.path.relpath(os.path.join(os.path.realpath(folder), last), self._root)
                specs += [] if path.split(os.sep)[0] == ".." else [path]
        return specs

    def scan(self, ask: Ask) -> list[Finding]:
        """`ask` runs in the root. It writes nothing, so the index stays as it is."""
        if not self._commits:
            return self._messages
        tracked, new, ignored = self._specs
        others = ["ls-files", "-z", "--others"]
        asked = {
            "staged": ["diff", "--cached", *patch.PATCH, "--"],
            "edits": tracked and ["diff", *patch.PATCH, "--", *tracked],
            "edited": tracked and ["ls-files", "-z", "--modified", "--", *tracked],
            "new": new and [*others, "--exclude-standard", "--", *new],
            "ignored": ignored and [*others, "--", *ignored],
        }
        calls = {name: words for name, words in asked.items() if words}
        said = dict.fromkeys(asked, "") | dict(zip(calls, ask(list(calls.values()))))
        edited = set(said["edited"].split("\0"))
        found = findings.in_patch(said["edits"])
        for each in findings.in_patch(said["staged"]):  # a later edit can take the key out again
            if each.path not in edited or each.id in {now.id for now in self._in(each.path)}:
                found.append(each)
        for name in (said["new"] + said["ignored"]).split("\0")[:-1]:
            found += self._in(name)
        return self._messages + found + self._in_written(ask)

    def _in(self, name: str) -> list[Finding]:
        path = os.path.join(self._root, name)
        return [] if os.path.islink(path) else findings.in_file(path, name)

    def _in_written(self, ask: Ask) -> list[Finding]:
        def is_in(name: str, specs: list[str]) -> bool:
            return any(
                spec in (".", ":/") or fnmatchcase(name, spec) or name.startswith(f"{spec}/")
                for spec in specs
            )

        found = []
        for path, text in written(self._earlier).items():
            name = os.path.relpath(path, self._root)
            if name.startswith("../") or not is_in(name, self._specs[0]):
                continue
            own = findings.in_lines(text, name, note=" of what this call writes")
            if own and (is_in(name, self._specs[2]) or not ask([["check-ignore", "--", name]])[0]):
                found += own
        return found
