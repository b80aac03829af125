"""One agent session, driven through the hooks in each harness's own payload shape."""

import itertools
import json
import re

import pytest

from builder_core.harness import runner
from builder_core.harness.runner import MCP_SERVER, MCP_TOOL, Mcp

ORIGIN = "git.example.com/acme/shop"
_ids = itertools.count()


class Session:
    def __init__(self, machine, harness, id="s1", subagent=None):
        self.machine, self.harness, self.id, self.subagent = machine, harness, id, subagent
        self.last_call = {}

    def hook(self, kind, fields, **options):
        repo = str(self.machine.repo)
        if self.harness == "opencode":
            own = {"id": self.subagent, "parentID": self.id} if self.subagent else {"id": self.id}
            common = {"directory": repo, "session": own, "top": self.id, "mcp": ["chat"]}
        elif self.harness == "cursor":
            common = {"conversation_id": self.id, "cursor_version": "1", "workspace_roots": [repo]}
        else:
            common = {"session_id": self.id, "cwd": repo, "agent_id": self.subagent}
        stdin = json.dumps({**common, **fields})
        return json.loads(self.machine.hook(kind, self.harness, stdin=stdin, **options) or "{}")

    def _call(self, names, arguments, **options):
        name = names[{"cursor": 1, "opencode": 2}.get(self.harness, 0)]
        id = f"call-{next(_ids)}"
        self.last_call = {"tool_name": name, "tool_input": arguments, "tool_use_id": id}
        if self.harness == "opencode":
            self.last_call = {"input": {"tool": name, "callID": id}, "output": {"args": arguments}}
        return self.again(**options)

    def again(self, **options):
        """The decision and its reason. Silence is (None, "")."""
        answer = self.hook("pre-tool", self.last_call, **options)
        if "hookSpecificOutput" in answer:
            nested = answer["hookSpecificOutput"]
            return nested["permissionDecision"], nested["permissionDecisionReason"]
        return ("deny", answer.get("user_message") or answer["refuse"]) if answer else (None, "")

    def shell(self, command, **options):
        return self._call(("Bash", "Shell", "bash"), {"command": command}, **options)

    def mcp(self, tool, **arguments):
        found = runner.find(self.harness)
        native = found.calls(Mcp({}))[-1].name if found else ""
        first = native.replace(MCP_TOOL, tool) if MCP_SERVER in native else f"mcp__chat__{tool}"
        return self._call((first, f"MCP:{tool}", f"chat_{tool}"), arguments)

    def write(self, path):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch"
        first = "apply_patch" if self.harness == "codex" else "Write"
        arguments = {
            "command": patch,
            **dict.fromkeys(("file_path", "filePath", "path"), str(path)),
        }
        return self._call((first, "Write", "write"), arguments)

    def passes(self, command):
        return self.shell(command) == (None, "")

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
