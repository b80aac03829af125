"""What every adapter must do, on its captured payloads."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tomli

from builder_core import harness as offered
from builder_core.harness import contract, manifests, paths, registry
from builder_core.harness.events import KINDS, Event, Verdict
from builder_core.soul import text
from support import toy
from support.machine import ADAPTERS, HARNESSES, ROOT, context, facts, payloads

each_harness = pytest.mark.parametrize("harness", HARNESSES)
each_adapter = pytest.mark.parametrize("harness", ADAPTERS)


def members(protocol):
    names = (*vars(protocol), *getattr(protocol, "__annotations__", ()))
    return [name for name in names if not name.startswith("_")]


@each_adapter
def test_mypy_sees_each_module_that_has_a_protocol(harness):
    checked = registry.part(harness, "typecheck")
    named = re.findall(r"`builder_<name>/(\w+)\.py`", Path(contract.__file__).read_text("utf-8"))
    parts = {part for part in named if registry.has_part(harness, part)}
    folder = Path(checked.__file__).parent
    parts |= {path.stem for path in folder.glob("runner_*.py")}  # one for each other major version
    assert {f"_{part}" for part in parts} == set(checked.__annotations__)
    for name, protocol in checked.__annotations__.items():
        whole = protocol is not contract.Dialect or not registry.has_plugin(harness)
        assert whole and f"{name.split('_')[1]}.py`" in protocol.__doc__, name
        assert getattr(checked, name).__name__ == f"builder_{harness}.{name[1:]}"
        assert [n for n in members(protocol) if not hasattr(getattr(checked, name), n)] == []


def test_a_wrong_signature_fails_mypy(tmp_path):
    copy = shutil.copytree(registry.file(HARNESSES[0]), tmp_path / f"builder_{HARNESSES[0]}")
    with (copy / "installer.py").open("r+", encoding="utf-8") as file:
        source = file.read()
        file.seek(0)
        file.write(
            source.replace("def connect(plugin: str)", "def connect(plugin: str, more: int)")
        )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", copy / "typecheck.py"]
    env = {**os.environ, "MYPYPATH": str(Path(paths.PACKAGE).parent)}
    said = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    (error,) = (line for line in said.splitlines() if ": error:" in line)
    assert '"Installer"' in error and "more: int" in said


@pytest.mark.parametrize(
    "package", [*map(registry.file, ADAPTERS), toy.HERE], ids=[*ADAPTERS, "toy"]
)
def test_a_port_imports_only_itself_and_the_harness_package(package):
    for path in Path(package).rglob("*.py"):
        imported = re.findall(r"^ *(?:from|import) (builder_\S*)", path.read_text("utf-8"), re.M)
        own = rf"(builder_core\.harness|{Path(package).name}|builder_toy)\b"
        assert [name for name in imported if not re.match(own, name)] == [], path


def test_import_linter_sees_each_package():
    settings = tomli.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]
    present = {path.parent.name for path in ROOT.glob("packages/*/src/*/__init__.py")}
    assert set(settings["root_packages"]) == present


def test_each_offered_name_loads():
    assert [name for name in offered.__all__ if not hasattr(offered, name)] == []
    assert not hasattr(offered, "no_such_name")


@each_adapter
def test_each_adapter_can_serve_a_teams_hook(harness):
    adapter = registry.adapter(harness)
    assert [name for name in members(contract.Dialect) if not hasattr(adapter, name)] == []
    assert harness == adapter.NAME
    assert registry.has_plugin(harness) or registry.has_part(harness, "surface")
    assert "my reason" in adapter.render(Event("pre-tool"), Verdict(deny="my reason"))


@each_adapter
def test_each_captured_payload_gives_its_session_and_folder(harness):
    assert payloads(harness)
    for path in payloads(harness):
        raw = path.read_text("utf-8")
        event = registry.adapter(harness).parse(path.parent.name, json.loads(raw))
        assert (event.kind, event.cwd) == (path.parent.name, "/home/user/repo"), path
        assert event.session and event.session in raw, path
        assert bool(event.subagent) == bool(
            re.search("subagent|child", str(path.relative_to(ROOT))) or '"parentID"' in raw
        ), path
        assert event.source == (path.stem if path.stem in ("resume", "compact") else "new"), path


@each_adapter
def test_no_other_adapter_claims_these_payloads(harness):
    for path in payloads(harness):
        claimants = {a.NAME for a in registry.adapters() if a.signs(json.loads(path.read_bytes()))}
        assert claimants <= {harness}, path


@each_adapter
def test_any_field_can_be_missing_or_of_a_wrong_type(harness):
    adapter = registry.adapter(harness)
    for path in payloads(harness):
        fields = json.loads(path.read_bytes())
        for key in fields:
            for wrong in (None, 7, [], [None], {}, "x"):
                event = adapter.parse(path.parent.name, {**fields, key: wrong})
                assert isinstance(event.session, str) and isinstance(event.cwd, str)


@each_adapter
def test_no_opinion_is_silence(harness):
    for kind in KINDS:
        assert registry.adapter(harness).render(Event(kind), Verdict()) in ("", "{}")


@each_harness
def test_context_arrives_unchanged(harness):
    words = 'a "quote", a \\ and\na second line: é ☃ $HOME'
    output = registry.adapter(harness).render(Event("session-start"), Verdict(context=words))
    assert context(output) == words


@each_harness
def test_each_start_but_a_resume_gives_the_soul_once(machine, harness):
    for path in payloads(harness, "session-start"):
        given = machine.start_text(harness, stdin=path.read_bytes())
        assert given.count(text.soul()) == (0 if path.stem == "resume" else 1), path
        assert path.stem == "resume" or text.mapping(harness) in given
    assert machine.failures() == []


@each_harness
def test_a_subagent_gets_the_rules_alone(machine, harness):
    for path in payloads(harness, "subagent-start"):
        given = context(machine.hook("subagent-start", harness, stdin=path.read_bytes()))
        assert given.startswith(text.subagent_rules()) and text.soul() not in given


@each_harness
def test_the_first_section_of_the_mapping_fits_the_start_text(harness):
    section = Path(registry.file(harness, "mapping.md")).read_text("utf-8").split("\n## ")[0]
    assert len([line for line in section.splitlines() if line]) <= text.MAX_MAPPING_LINES


@each_harness
def test_manifests_are_valid_and_hook_commands_hold_no_version(harness):
    manifest = registry.manifest(harness)
    files = manifest.generate(manifests.SPEC)
    assert set(files) == set(manifest.MODELS)
    for path, content in files.items():
        assert manifest.MODELS[path].model_validate_json(content).text() == content
        if path.startswith("hooks/"):
            assert manifests.SPEC.identity.version not in content
            assert content.count('"command":') == content.count(f"--harness {harness}")


@each_harness
def test_paths_honour_the_config_override(monkeypatch, harness):
    monkeypatch.setenv(facts(harness)["config_variable"], "/elsewhere")
    assert registry.adapter(harness).config_folder() == "/elsewhere"
    assert "/elsewhere/skills" in registry.adapter(harness).skill_folders("/project")
