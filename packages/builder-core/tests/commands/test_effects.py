"""What the guard knows of builder's own commands. No command here is ever run."""

import json
import os
import sys

import pytest

from builder_core.commands import effects, routes
from builder_core.shell.wrappers import WRAPPERS
from support.machine import ROOT

HOOK = "builder run-hook claude stop x"


def test_each_route_has_an_entry_and_each_entry_has_a_route():
    assert set(routes.ROUTES) - set(effects.EFFECTS) == set(), "add it to effects.EFFECTS"
    for name in set(effects.EFFECTS) - set(routes.ROUTES):
        route, _, verb = name.rpartition(" ")
        parser = routes.parser_for(route)
        assert verb in (*routes.subcommands(parser), *parser._option_string_actions)
    for name in (name for name in WRAPPERS if name.startswith("builder ")):
        assert effects.EFFECTS[name.removeprefix("builder ")].runs


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        (f"{HOOK} --run 'git push origin main'", "push"),
        (f"{HOOK} --timeout $T --run='npm publish'", "publish"),
        (f"{HOOK} --run 'builder off'", "widen"),
        (f"""{HOOK} --run "builder statusline 'npm publish'" """, "publish"),
        (f"{HOOK} --run ./lint.sh", ""),
        (f"{HOOK} --run 'npm publish' --help", ""),
        (f"{HOOK} --run 'echo \"'", "unread"),
        ("builder run-hook $ARGUMENTS", "unread"),
        ("builder run-hook -hh", ""),
        ("builder statusline npm -- publish", "publish"),
        ("builder statusline", ""),
        ("python3 -m builder_core prove -- git push origin main", "push"),
        ("builder prove ship", "publish"),
        ("cd sub && builder prove --timeout 5 ship", "publish"),
        ("builder prove deploy", ""),
        ("builder prove --check", ""),
        ("builder prove", "publish"),
        ("builder ticket start --base main --issue $N --remote origin 42", "push"),
        ("builder ticket start 42 --base main", ""),
        ("builder approve -- --help", "widen"),
        ("builder rules add allow push x --help; builder; builder nothing", ""),
    ],
)
def test_the_guard_judges_what_a_command_would_run(machine, session, text, kinds):
    checks = {"deploy": "make test", "ship": "npm publish"}
    machine.write(machine.repo / "builder.json", json.dumps({"checks": checks}))
    (machine.repo / "sub").mkdir()
    said = machine.json("explain", text)
    assert [row["kind"] for row in said["sends"] + said["other"]] == kinds.split()
    assert session().passes(text) == (not kinds)
    assert machine.failures() == []


def test_a_variable_in_an_option_gives_no_exact_destination(machine, session):
    said = machine.json("explain", "builder ticket start 42 --base main --remote=$REMOTE")
    assert [row["exact"] for row in said["sends"]] == [False]


def test_a_variable_hides_no_command_of_the_person(machine):
    for words in ("$(cat verb)", "rules $VERB allow push '*'", "undo $HOW"):
        assert machine.json("explain", f"builder {words}")["other"][0]["kind"] == "unread"
    assert machine.json("explain", 'builder decide "$WHAT" --why x')["other"] == []


def test_a_check_that_runs_itself_is_held(machine):
    machine.write(machine.repo / "builder.json", '{"checks": {"test": "builder prove"}}')
    assert machine.json("explain", "builder prove")["other"][0]["kind"] == "unread"


def _with_no_dependency(machine, code, *words):
    folders = os.pathsep.join(map(str, ROOT.glob("packages/*/src")))
    return machine.run(sys.executable, "-S", "-c", code, *words, env={"PYTHONPATH": folders})


def test_a_route_that_needs_no_package_loads_with_the_standard_library(machine):
    names = [name for name, route in routes.ROUTES.items() if not route.needs_package]
    code = "import sys, builder_core.commands.routes as r; [*map(r.parser_for, sys.argv[1:])]"
    assert "run-hook" in names and "dev generate" not in names
    result = _with_no_dependency(machine, code, *names)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("has_dev", [True, False])
def test_a_dev_command_that_cannot_load_names_the_fix(machine, has_dev):
    code = (
        "import sys, builder_core.cli\n"
        "class NoDev:\n"
        "    def find_spec(name, *_):\n"
        "        if name == 'builder_core.dev': raise ModuleNotFoundError(name=name)\n"
        f"sys.meta_path[:0] = [] if {has_dev} else [NoDev]; sys.exit(builder_core.cli.main())"
    )
    result = _with_no_dependency(machine, code, "dev", "validate")
    assert result.returncode == 1 and "`uv run builder dev validate`" in result.stderr
    result = _with_no_dependency(machine, code, "completion", "bash", "--", "dev", "validate", "--")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
