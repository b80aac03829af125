import json

import pytest

from builder_opencode import adapter, parts

CONFIG = '\ufeff{\r\n\t// mine\r\n\t"plugin": [\r\n\t\t"first", // keep\r\n%s\t\t"last"\r\n\t]\r\n}'


@pytest.mark.parametrize("entry", ['"builder@git+https://git.example.com/b.git#v1"', '["%s", {}]'])
def test_uninstall_removes_one_entry_and_keeps_every_other_byte(machine, entry):
    entry = entry.replace("%s", str(machine.home / ".local/share/builder/plugins/opencode"))
    kept = machine.write(machine.home / "dotfiles/opencode.jsonc", CONFIG % f"\t\t{entry},\r\n")
    kept.chmod(0o640)
    link = machine.home / ".config/opencode/opencode.jsonc"
    link.parent.mkdir(parents=True)
    link.symlink_to(kept)
    assert "removed" in machine.builder("uninstall", "opencode").stdout
    assert kept.read_bytes().decode() == CONFIG % ""
    assert link.is_symlink() and kept.stat().st_mode & 0o777 == 0o640


def test_a_config_that_does_not_parse_is_named_and_kept(machine):
    path = machine.write(
        machine.home / ".config/opencode/opencode.json", '{\n"plugin": [\n"a" "b"]}'
    )
    assert f"{path}, line 3" in machine.builder("uninstall", "opencode", code=1).stderr
    assert path.read_text() == '{\n"plugin": [\n"a" "b"]}'


@pytest.mark.parametrize(("code", "ending"), [(1, (False, False)), (None, (None, True))])
def test_a_failure_is_told_from_a_timeout(code, ending):
    state = {"status": "completed", "input": {"command": "make", "workdir": "sub"}}
    call = parts.call({"tool": "bash", "state": {**state, "metadata": {"exit": code}}}, "/r")
    assert (call.cwd, call.passed, call.was_cut) == ("/r/sub", *ending)


@pytest.mark.parametrize("key", ["plugin", "plugins"])
def test_install_adds_to_the_list_in_force_and_uninstall_gives_the_bytes_back(machine, key):
    before = CONFIG.replace('"plugin"', f'"{key}"') % ""
    path = machine.write(machine.home / ".config/opencode/opencode.jsonc", before)
    (machine.bin / "opencode").symlink_to("/usr/bin/true")
    machine.tooling("install", "opencode")
    machine.tooling("install", "opencode")
    assert path.read_text().count("builder/plugins/opencode") == 1
    machine.builder("uninstall", "opencode")
    assert path.read_bytes().decode() == before


@pytest.mark.parametrize(
    ("name", "arguments", "is_held"),
    [
        ("slack_send_message", {"channel": "#general", "text": "hi"}, True),
        ("send_email", {"to": "ops@example.com"}, True),
        ("slack_list_channels", {}, False),
        ("opencode_artifact_create", {"title": "Prices"}, True),
        ("opencode_worktree_create", {"name": "prices"}, False),
        ("todowrite", {"todos": []}, False),
        ("execute", {"code": "await fetch('https://example.com/a', {method: 'POST'})"}, True),
        ("execute", {"code": "return await tools.opencode.worktree_list({})"}, False),
    ],
)
def test_each_tool_that_can_send_reaches_the_guard(machine, name, arguments, is_held):
    call = {"input": {"tool": name, "sessionID": "s", "callID": "c"}, "output": {"args": arguments}}
    payload = json.dumps({"directory": str(machine.repo), **call})
    said = machine.builder("hook", "pre-tool", "--harness", adapter.NAME, stdin=payload).stdout
    assert bool(json.loads(said or "{}").get("refuse")) == is_held
