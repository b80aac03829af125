"""One agent session, driven through the hooks in each harness's own payload shape."""

import itertools
import json
import re

import pytest

from support.machine import facts, filled

ORIGIN = "git.example.com/acme/shop"
_ids = itertools.count()


class Session:
    def __init__(self, machine, harness, id="s1", subagent=None):
        self.machine, self.harness, self.id, self.subagent = machine, harness, id, subagent
        self.facts, self.last_call = facts(harness), {}

    def hook(self, kind, fields, **options):
        own = self.facts.get("subagent_fields", {}) if self.subagent else {}
        values = {"session": self.id, "subagent": self.subagent, "cwd": str(self.machine.repo)}
        common = filled({**self.facts["common_fields"], **own}, **values)
        stdin = json.dumps({**common, **fields})
        return json.loads(self.machine.hook(kind, self.harness, stdin=stdin, **options) or "{}")

    def _call(self, name, arguments, **options):
        id = f"call-{next(_ids)}"
        self.last_call = filled(self.facts["call_fields"], name=name, arguments=arguments, id=id)
        return self.again(**options)

    def again(self, **options):
        """The decision and its reason. Silence is (None, "")."""
        answer = self.hook("pre-tool", self.last_call, **options)
        if "hookSpecificOutput" in answer:
            nested = answer["hookSpecificOutput"]
            texts = (nested.get("permissionDecisionReason"), nested.get("additionalContext"))
            return nested["permissionDecision"], "\n".join(filter(None, texts))
        return ("deny", answer.get("agent_message") or answer["refuse"]) if answer else (None, "")

    def shell(self, command, **options):
        return self._call(self.facts["tool_names"]["shell"], {"command": command}, **options)

    def mcp(self, tool, **arguments):
        return self._call(self.facts["tool_names"]["mcp"].format(tool), arguments)

    def write(self, path):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch"
        arguments = {
            "command": patch,
            **dict.fromkeys(("file_path", "filePath", "path"), str(path)),
        }
        return self._call(self.facts["tool_names"]["write"], arguments)

    def passes(self, command):
        return self.shell(command) in ((None, ""), ("allow", ""))

    def code(self, command):
        return re.search(r"\byes ([a-z]\d{3})$", self.shell(command)[1], re.M)[1]

    def finish(self, **fields):
        return self.hook("post-tool", {**self.last_call, **fields})

    def say(self, words):
        fields = {"prompt": words, "output": {"parts": [{"type": "text", "text": words}]}}
        return json.dumps(self.hook("prompt", fields))


@pytest.fixture
def session(machine):
    """`session("codex")` in a repository whose origin is on another host."""
    machine.git("remote", "add", "origin", "git@git.example.com:acme/shop.git")
    return lambda harness="codex", **options: Session(machine, harness, **options)


def verdict(machine, command, **options):
    return machine.json("explain", command, **options)["verdict"]
