"""An unknown key in builder.json is named, and stops no hook."""

import json

import pytest

from builder_core import config
from builder_core.sync import spec
from support.gates import add_remote, commit, gated, push, refusal


def test_the_model_has_exactly_the_listed_keys():
    models = {"": spec.Spec, "gates": spec.Gates, "team": spec.Team, "bootstrap": spec.Bootstrap}
    for place, model in {**models, "mcp.*": spec.Server, "hooks.*": spec.Hook}.items():
        names = [field.alias or name for name, field in model.model_fields.items()]
        assert names == config.KEYS[place].split()


@pytest.mark.parametrize(
    ("fields", "key", "likely"),
    [
        ({"check": {"test": "true"}}, "check", "checks"),
        ({"gate": {"proof": True}}, "gate", "gates"),
        ({"gates": {"prof": True}}, "prof", "proof"),
        ({"hooks": {"a": {"on": "stop", "run": "x", "timout": 1}}}, "timout", "timeout"),
    ],
)
def test_each_reader_names_the_key_and_the_likely_one(machine, fields, key, likely):
    gated(machine)
    add_remote(machine)
    machine.write("builder.json", json.dumps(fields))
    machine.git("add", "builder.json")
    passed = [commit(machine), push(machine, "main"), machine.builder("prove", "--", "true")]
    assert [result.returncode for result in passed] == [0, 0, 0]
    said = [result.stderr for result in passed]
    said += [machine.tooling("sync", code=1).stderr, machine.builder("doctor", code=1).stdout]
    for text in said:
        assert text.count(f'{key}"') == 1 and f'Rename it to "{likely}"' in text


def test_a_newer_key_leaves_the_known_ones_in_force_and_hooks_silent(machine):
    gated(machine)
    add_remote(machine)
    newer = {"zebra": 1, "gates": {"proof": True, "zebra": 1}, "markers": {"zebra": 1}}
    machine.write("builder.json", json.dumps({"commits": "conventional", **newer}))
    machine.git("add", "builder.json")
    assert commit(machine).returncode == 0
    assert "no fresh proof" in refusal(push(machine, "main"))

    def guard(subject):
        call = {"tool_name": "Bash", "tool_input": {"command": f"git commit -m '{subject}'"}}
        stdin = json.dumps({"session_id": "s1", "cwd": str(machine.repo), **call})
        result = machine.builder("hook", "pre-tool", "--harness", "claude", stdin=stdin)
        return result.stdout + result.stderr

    assert guard("fix: keep the last row") == ""
    assert "conventional" in guard("wip")
