"""The files that sync writes. The test plays Antigravity's part, from its described contract."""

import json

from builder_antigravity import adapter
from builder_core.sync.parts.hooks import RUNNER
from support.machine import payload
from support.syncing import set_up


def test_it_needs_the_flag_and_has_no_plugin(machine):
    set_up(machine, harnesses=["antigravity"])
    assert '"experimental": true' in machine.tooling("sync", code=1).stderr
    assert not (machine.repo / ".agents").exists()
    assert "only project files" in machine.tooling("install", "antigravity", code=2).stderr


def test_one_sync_wires_a_hook_that_blocks_and_is_otherwise_silent(machine):
    servers = {
        "wiki": {"url": "https://wiki.example.com/mcp"},
        "db": {"command": "db-mcp", "env": {"DB_TOKEN": "${DB_TOKEN}"}},
    }
    hooks = {
        "guard": {"on": "pre-tool", "tool": "shell", "run": "scripts/guard.sh"},
        "last": {"on": "stop", "run": "exit 2"},
    }
    chosen = ["antigravity", "codex"]  # they share the folder of skills
    set_up(machine, harnesses=chosen, experimental=True, mcp=servers, hooks=hooks)
    folder = machine.write(".agents/hooks.json", '{"mine": {"Stop": []}}').parent
    said = machine.tooling("sync").stdout
    assert "cannot expand ${DB_TOKEN}" in said and "cannot block at stop" in said
    assert json.loads((folder / "mcp_config.json").read_text()) == {
        "mcpServers": {"wiki": {"serverUrl": servers["wiki"]["url"]}}
    }
    written = json.loads((folder / "hooks.json").read_text())
    (group,), (stop,) = written["builder"]["PreToolUse"], written["builder"]["Stop"]
    assert (group["matcher"], written["mine"]) == ("run_command", {"Stop": []})
    (machine.bin / "builder").symlink_to(machine.launcher)

    def answer(handler, kind, name):
        stdin = json.dumps(payload("antigravity", kind, name))
        ran = machine.run("sh", "-c", handler["command"], cwd=folder, stdin=stdin)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    denial = json.loads(answer(group["hooks"][0], "pre-tool", "shell"))
    assert denial["decision"] == "deny" and "Production is off limits" in denial["reason"]
    assert answer(group["hooks"][0], "pre-tool", "write") == ""
    assert answer(stop, "stop", "plain") == "{}\n"
    machine.tooling("sync", "--check")
    machine.tooling("sync", "--remove")
    assert (folder / "hooks.json").read_text() == '{"mine": {"Stop": []}}'


def test_an_edit_names_its_file_and_an_mcp_call_its_server():
    edit, mcp = (
        adapter.parse("pre-tool", payload("antigravity", "pre-tool", name)).tool
        for name in ("write", "mcp")
    )
    assert (edit.kind, edit.paths) == ("edit", ["/home/user/repo/a.py"])
    assert (mcp.server, mcp.name, mcp.arguments) == ("chat", "send_message", {"text": "hi"})


def test_a_teammate_with_no_builder_is_denied_no_call(machine, released):
    hooks = {"guard": {"on": "pre-tool", "run": "exit 2"}}
    set_up(machine, harnesses=["antigravity"], experimental=True, hooks=hooks, mcp={})
    released("sync")
    machine.tooling("sync", "--check")
    assert f"delete {RUNNER}" in machine.tooling("sync").stdout
    (machine.repo / RUNNER).unlink()
    machine.tooling("sync", "--force")
    machine.tooling("sync", "--check")
    ran = machine.run("sh", RUNNER, "antigravity", "pre-tool", "guard")
    assert (ran.returncode, ran.stdout) == (0, "") and "not installed" in ran.stderr
