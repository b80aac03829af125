"""Rules for the repository as a whole."""

import json
import re
import shutil

from builder_core import __version__
from support.machine import ADAPTERS, ROOT


def test_core_names_no_harness():
    # A harness can be named by its adapter's name. "cursor" alone is also a database word.
    words = (name if len(name) > 3 else f"(?<![a-z-]){name}(?![a-z])" for name in ADAPTERS)
    names = "|".join(word for word in words if word != "cursor") + "|(?-i:Cursor|CURSOR)"
    sources = (ROOT / "packages/builder-core/src").rglob("*")
    texts = {p: p.read_text("utf-8") for p in sources if p.suffix in (".py", ".md", ".sh")}
    for path in texts:
        if path.suffix != ".md":  # a comment on a quirk names the harness and its version
            texts[path] = re.sub(r"(?m)^ *# .*\d\.\d.*", "", texts[path])
        if "classifier" in path.parts:  # its tables have other programs with such a word in them
            texts[path] = re.sub("copilot|claude-squad|claude preview|codex app", "", texts[path])
    assert [p.name for p, text in texts.items() if re.search(names, text, re.I)] == []


def test_no_file_that_several_harnesses_load_by_default():
    assert [
        n for n in ("hooks/hooks.json", "plugin.json", ".mcp.json") if (ROOT / n).exists()
    ] == []


def test_a_release_bumps_each_place_that_holds_the_version():
    config = json.loads((ROOT / "release-please-config.json").read_bytes())["packages"]["."]
    bumped = {p: e["type"] for e in config["extra-files"] for p in ROOT.glob(e["path"])}
    patterns = (
        "packages/*/pyproject.toml",
        ".*/*.json",
        ".agents/*/*.json",
        "package.json",
        "README.md",
    )
    for path in {*bumped, *(p for pattern in patterns for p in ROOT.glob(pattern))}:
        text = re.sub(r"x-release-please-start.*?-end", "", path.read_text("utf-8"), flags=re.S)
        for line in text.splitlines():
            if __version__ in line and "_cache" not in str(path):
                mark = '"version":' if bumped[path] == "json" else "# x-release-please-version"
                assert mark in line, path
    assert json.loads((ROOT / ".release-please-manifest.json").read_bytes()) == {".": __version__}
    for path in (ROOT / "pyproject.toml", *ROOT.glob("packages/*/pyproject.toml")):
        assert f'\nversion = "{__version__}"' in path.read_text("utf-8"), path


def test_generate_check_names_each_kind_of_drift_and_generate_repairs_it(machine):
    (machine.repo / "packages/builder-core").mkdir(parents=True)
    machine.tooling("dev", "generate")
    assert machine.tooling("dev", "generate", "--check").stdout == ""
    machine.write("package.json", "{}")
    machine.write("hooks/hooks.json", "{}")
    shutil.rmtree(machine.repo / ".agents")
    (machine.repo / "bin/builder").chmod(0o644)
    assert machine.tooling("dev", "generate", "--check", code=1).stdout.splitlines() == [
        "bin/builder: not executable",
        ".agents/plugins/marketplace.json: missing",
        "package.json: differs",
        "hooks/hooks.json: not generated",
        "Run `builder dev generate`.",
    ]
    machine.tooling("dev", "generate")
    assert machine.tooling("dev", "generate", "--check").stdout == ""


def test_generate_drops_no_file_of_an_adapter_that_is_not_installed(machine):
    (machine.repo / "packages/builder-core").mkdir(parents=True)
    machine.write("packages/builder-new/src/builder_new/adapter.py", "")
    assert "uv sync" in machine.tooling("dev", "generate", code=1).stderr
