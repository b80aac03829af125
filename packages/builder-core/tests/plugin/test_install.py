"""What an installed plugin holds, and what `install` and `verify` need."""

import shutil
import sys

from builder_core.harness import registry
from builder_core.system import paths

WITHOUT_DEV = (
    "import sys\n"
    "sys.modules.update(dict.fromkeys(['markdown_it', 'rich', 'yaml', 'builder_core.dev']))\n"
    "from builder_core.cli import launch\n"
    "launch()"
)


def installed(machine):
    return machine.home / ".local/share/builder/plugins/cursor"


def test_install_ends_with_the_one_next_command(machine):
    def last_line(*names, code=0):
        return machine.tooling("install", "cursor", *names, code=code).stdout.splitlines()[-1]

    assert last_line("codex", code=1) == "  builder doctor"
    assert last_line() == "  builder rules preset everyday --everywhere"
    machine.builder(*last_line().split()[1:])
    assert last_line() == "  builder doctor"
    machine.write(machine.ledger, "rubbish " * 100)
    assert last_line() == "  builder doctor"


def test_a_plugin_holds_no_code_that_only_maintainers_run(machine):
    machine.tooling("install", "cursor")
    names = {path.name for path in installed(machine).glob("packages/*/src/*/*")}
    assert {"cli.py", "adapter.py", "hooks"} <= names
    assert not names & {"dev", "_moved", "evals.py", "samples.py", "skills"}
    machine.launcher = installed(machine) / "bin/builder"
    assert machine.start_text("cursor")
    assert "needs the Python package" in machine.builder("verify", code=1).stderr


def test_a_port_with_released_imports_gets_their_table(machine):
    extra = machine.root / "extra"
    core = shutil.copytree(paths.PACKAGE, extra / "builder_core")
    shutil.copytree(paths.skills(), core / "skills")
    machine.write(core / "_moved/mark.txt", "")
    port = shutil.copytree(registry.file("cursor"), extra / "builder_cursor")
    for wanted in (False, True):
        machine.tooling("install", "cursor", env={"PYTHONPATH": extra})
        assert any(installed(machine).glob("packages/*/src/*/_moved/mark.txt")) == wanted
        machine.write(port / "older.py", "from builder_core.basics import paths\n")


def test_install_and_verify_need_nothing_of_builder_dev(machine):
    done = machine.run(sys.executable, "-c", WITHOUT_DEV, "install", "cursor")
    assert (done.returncode, done.stderr) == (0, "")
    done = machine.run(sys.executable, "-c", WITHOUT_DEV, "verify")
    assert done.stderr == "" and "codex: not run" in done.stdout
    table = done.stdout.partition("\nclaude: ")[0].splitlines()
    assert max(map(len, table)) <= 100


def test_a_broken_adapter_does_not_stop_the_install_of_another(machine):
    machine.write(machine.root / "extra/builder_broken/adapter.py", "import no_such_module\n")
    env = {"PYTHONPATH": machine.root / "extra"}
    said = machine.tooling("install", "cursor", env=env).stdout
    assert "is installed" in said and "builder rules preset everyday" in said
    assert not (installed(machine) / "packages/builder-broken").exists()
    assert "no_such_module" in machine.tooling("install", "broken", env=env, code=1).stderr


def test_verify_records_only_in_a_checkout(machine):
    assert "not in a checkout" in machine.tooling("verify", "--record", code=2).stderr
