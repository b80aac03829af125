"""Wrong calls, help, and doctor."""

import shutil
import sys

import pytest

from builder_core.commands import routes
from support.machine import HARNESSES


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["docter"], "Try `builder doctor`."),
        (["dev"], "  dev generate "),
        (["ticket", "strat"], "Try `builder ticket start`."),
        (["doctor", "vim"], f"Name one of: {', '.join(HARNESSES)}."),
        (["off", "--all"], "See `builder off --help`."),
        (["dev", "generate"], "not in a checkout"),
    ],
)
def test_a_wrong_call_exits_2_with_the_fix(machine, words, said):
    assert said in machine.tooling(*words, code=2).stderr


def test_help_fits_a_screen_and_names_each_command(machine):
    short, whole = (machine.builder("--help", *more).stdout for more in ([], ["--all"]))
    assert len(short.splitlines()) <= 30
    assert max(map(len, (short + whole).splitlines())) < 80
    assert {name.split()[0] for name in routes.ROUTES} <= set(short.replace(",", "").split())
    assert [name for name in routes.ROUTES if f"  {name} " not in whole] == []


@pytest.mark.parametrize("topic", ["undo", "ticket", "ticket start"])
def test_help_takes_a_command_or_a_group(machine, topic):
    printed = machine.builder("help", *topic.split()).stdout
    assert printed.startswith(f"usage: builder {topic} ")
    assert printed == machine.builder(*topic.split(), "--help").stdout


def test_rules_and_sessions_list_when_they_get_no_verb(machine):
    machine.builder("rules", "add", "deny", "publish", "*")
    assert "rule 1: deny" in machine.builder("rules").stdout
    # The guard reads the second word as the verb, so no option may stand before one.
    machine.builder("rules", "--json", "remove", "1", code=2)
    assert [rule["id"] for rule in machine.json("rules")] == [1]
    assert machine.json("sessions") == machine.json("sessions", "list")


def test_a_home_that_cannot_be_written_gives_a_fix(machine):
    assert "you can write there" in machine.builder("off", env={"HOME": "/dev/null"}, code=1).stderr


def test_install_with_no_harness_names_them(machine):
    assert "claude, codex" in machine.tooling("install", code=1).stderr
    assert "cannot start" in machine.tooling("install", "codex", code=1).stderr
    assert list(machine.home.glob(".local/share/builder/plugins/*")) == []


def test_doctor_on_a_bare_machine(machine):
    printed = machine.builder("doctor", code=1).stdout
    assert "Claude Code: not found" in printed and "fix: Install one of these" in printed


def test_doctor_reports_failures_and_skill_collisions(machine):
    machine.tooling("install", "cursor")
    machine.builder("doctor", "cursor")
    machine.hook("session-start", "cursor", stdin="")
    skill = machine.write(".agents/skills/mine/SKILL.md", "\ufeff---\r\nname: Builder\r\n---\r\n")
    (report,) = machine.json("doctor", "cursor", code=1)["harnesses"]
    assert report["skill_collisions"] == [{"name": "builder", "path": str(skill.parent)}]
    assert report["last_hook"] and report["failures"][0]["event"] == "session-start"
    assert [bool(problem["fix"]) for problem in report["problems"]] == [True, True]


@pytest.mark.parametrize("script", ["echo rubbish", "exit 3", "echo 1.2.3", "echo '[1.5]'"])
def test_doctor_says_unknown_when_a_harness_gives_no_answer(machine, script):
    (machine.home / ".codex").mkdir()
    for name in ("claude", "codex"):
        machine.program(name, script)
    for report in machine.json("doctor", "claude", "codex", code=1)["harnesses"]:
        assert (report["found"], report["installed"]) == (True, None) and report["problems"]


def test_doctor_names_the_setting_by_which_a_harness_deletes_logs(machine):
    machine.program("claude", """[ "$1" = --version ] && echo 2.1.0 || echo '[]'""")
    printed = machine.builder("doctor", "claude", code=1).stdout
    assert "deleted after 30 days" in printed and "cleanupPeriodDays" in printed
    (machine.home / ".claude").mkdir(exist_ok=True)
    (machine.home / ".claude/settings.json").write_text('{"cleanupPeriodDays": 365}')
    assert machine.json("doctor", "claude", code=1)["harnesses"][0]["log_expiry"] is None


def test_uninstall_names_the_indexes_and_purge_deletes_them(machine):
    machine.builder("sessions", "list")
    assert "Indexes of your transcripts stay" in machine.builder("uninstall").stdout
    machine.builder("uninstall", "--purge")
    assert list(machine.home.glob(".cache/builder/*.db")) == []
    assert "Indexes" not in machine.builder("uninstall").stdout


def test_doctor_finds_a_plugin_whose_files_are_gone(machine):
    machine.tooling("install", "cursor")
    shutil.rmtree(machine.home / ".local/share/builder/plugins/cursor/packages")
    assert "the guards are off" in machine.builder("doctor", "cursor", code=1).stdout
    machine.tooling("install", "cursor")
    machine.builder("doctor", "cursor")


def test_in_a_deleted_folder_it_says_so(machine):
    script = 'mkdir gone && cd gone && rmdir ../gone && exec "$0" decisions'
    result = machine.run("sh", "-c", script, machine.launcher)
    assert result.returncode == 1 and "This folder no longer exists" in result.stderr


def crash(machine, message, **env):
    """Run a command whose code has a fault."""
    code = (
        "from builder_core import cli\n"
        "from builder_core.commands import routes\n"
        f"def parse(words): raise ValueError({message})\n"
        "routes.parse = parse\n"
        "cli.launch()"
    )
    result = machine.run(sys.executable, "-c", code, "doctor", env=env)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and line.startswith("builder: unexpected error (ValueError). ")
    return line


def test_an_unexpected_error_gives_one_line_and_a_private_masked_log(machine):
    message = r"'https://me:hunter2pass@example.invalid opensesame \ud800'"
    log = machine.state / "error.log"
    assert crash(machine, message, SHOP_TOKEN="opensesame").endswith(str(log))
    text = log.read_text("utf-8")
    assert text.startswith("Traceback") and "in parse" in text and "example.invalid" in text
    assert "hunter2pass" not in text and "opensesame" not in text
    assert log.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("message", ["'word ' * 50_000", r"'word\n' * 50_000"])
def test_the_log_of_an_unexpected_error_stays_small(machine, message):
    crash(machine, message)
    assert 0 < (machine.state / "error.log").stat().st_size <= 16_000


def test_an_unexpected_error_gives_one_line_with_no_place_for_the_log(machine):
    assert "cannot be written" in crash(machine, "'a fault'", HOME="/dev/null")
