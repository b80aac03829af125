"""Signals, setup steps and older state."""

import json
import re
import shutil
import subprocess
import time

import pytest

from builder_core.harness import registry
from builder_core.setup.steps import BY_ID, ONBOARDING, STEPS
from support.machine import HARNESSES, context, payload

DAY = 24 * 3600
ONBOARDING_IDS = [step.id for step in STEPS if step.when == ONBOARDING]


@pytest.fixture(autouse=True)
def only_known_programs(machine):
    """This machine can have gh, and other tests run harnesses. Neither may count here."""
    for name in ("git", "mkdir", "ps"):
        (machine.bin / name).symlink_to(shutil.which(name) or name)
    machine.env["PATH"] = str(machine.bin)


def matchblox(machine, sessions=1, usage=()):
    machine.program(
        "matchblox",
        f"""case $1 in --help) echo 'matchblox sessions|usage';;
        sessions) echo '{json.dumps([{"word": "busy"}] * sessions)}';;
        usage) echo '{json.dumps(list(usage))}';; esac""",
    )


def week(used, resets="2999-01-01T00:00:00.123456789Z", state="measured"):
    window = {"used_pct": used, "window_minutes": 10080, "resets_at": resets}
    return {"state": state, "windows": [{"used_pct": 99, "window_minutes": 300}, window]}


def signal(machine, name, harness="claude", **options):
    found = machine.json("signals", "--harness", harness, **options)["signals"][name]
    assert found["cause"]
    return found["state"]


def offered(machine, *args, **options):
    return re.findall(r"^Setup step ([\w-]+):", machine.start_text(*args, **options), re.M)


def walk(machine, harness="claude", verdict="never"):
    seen, step = [], machine.json("next", "--harness", harness)
    while step:
        assert all(step[key] for key in ("what", "why", "command", "source", "cause")), step
        seen.append(step["id"])
        step = machine.json("answer", step["id"], verdict, "--harness", harness)["next"]
    return seen


def age(machine, days):
    machine.sql("UPDATE records SET at = at - ?", days * DAY)


@pytest.mark.parametrize("harness", HARNESSES)
def test_each_harness_gets_the_steps_that_have_a_command_there(machine, monkeypatch, harness):
    matchblox(machine, sessions=3, usage=[week(80)])
    machine.git("remote", "add", "origin", "git@git.example.com:acme/shop.git")
    monkeypatch.setenv("HOME", str(machine.home))
    has = {name: set(registry.setup(name).companions(str(machine.repo))) for name in HARNESSES}
    missing = {"matchblox", "share-decisions", "channel"} | (
        set().union(*has.values()) - has[harness]
    )
    assert "autocompact" in has["claude"] and "matchblox-setup" not in has["codex"]
    assert walk(machine, harness) == [step for step in BY_ID if step not in missing]
    assert machine.builder("next", "--json", "--harness", harness).stdout == "null\n"


def test_one_step_comes_last_and_an_answer_holds_on_every_harness(machine):
    given = machine.start_text()
    assert given.splitlines()[-6].startswith("First do what the person asks.")
    assert offered(machine, "codex") == ["canon"]
    for step in ("Canon", "signing", "fleet", "gh"):
        machine.builder("answer", step, "YES")
    assert [offered(machine, harness) for harness in ("codex", "opencode")] == [["superpowers"]] * 2


def test_what_protects_or_remembers_comes_before_each_companion(machine):
    matchblox(machine)
    machine.git("remote", "add", "origin", "git@git.example.com:acme/shop.git")
    assert walk(machine, "codex")[:5] == ["send-rule", "canon", "signing", "gh", "superpowers"]


@pytest.mark.parametrize("sign", ["a draft", "a pack"])
def test_the_channel_is_asked_for_only_when_there_is_a_team(machine, sign):
    matchblox(machine)
    assert "channel" not in walk(machine)
    assert offered(machine) == []
    if sign == "a draft":
        machine.builder("reach", "teammate", "ana", "The export is ready.")
    else:
        machine.write("builder.json", '{"team": {"url": "../pack"}}')
    assert offered(machine) == ["channel"]


def test_later_is_quiet_for_seven_days_even_after_onboarding(machine):
    walk(machine)
    machine.builder("answer", "gh", "later")
    assert offered(machine) == []
    age(machine, 6.9)
    assert offered(machine) == []
    age(machine, 0.2)
    assert offered(machine) == ["gh"]


def test_an_ignored_step_lapses_and_the_next_waits_a_day(machine):
    assert [offered(machine) for _ in range(5)] == [["canon"]] * 3 + [[]] * 2
    age(machine, 1.1)
    assert [offered(machine) for _ in range(2)] == [["canon"], ["signing"]]
    assert machine.json("next", "--harness", "claude")["id"] == "canon"


def test_a_step_for_one_repository_lapses_only_there(machine):
    for step in set(BY_ID) - {"canon"}:
        machine.builder("answer", step, "never")
    for expected in (["canon"], ["canon"], ["canon"], []):
        assert offered(machine) == expected
        age(machine, 1.1)
    assert offered(machine, fields={"cwd": str(machine.new_repo("other"))}) == ["canon"]


@pytest.mark.parametrize(
    ("has", "key"), [("nothing", None), ("an SSH key", "id_ed25519.pub"), ("a key in git", "ABCD")]
)
def test_the_signing_command_needs_a_key_and_keeps_one(machine, has, key):
    if has == "a key in git":
        machine.git("config", "--global", "user.signingkey", key)
    if key:
        machine.write(machine.home / ".ssh/id_ed25519.pub", "")
    machine.run("/bin/sh", "-c", BY_ID["signing"].command, env={"PATH": "/usr/bin:/bin"})
    assert signal(machine, "signing") == ("yes" if key else "no")
    assert machine.run("git", "config", "user.signingkey").stdout.strip().endswith(key or "")


def test_a_sandbox_or_a_damaged_ledger_gives_unknown(machine):
    with machine.sandbox():
        assert signal(machine, "two-sessions", env={"CODEX_THREAD_ID": "t"}) == "unknown"
        said = machine.builder("doctor", env={"CODEX_THREAD_ID": "t"}, code=1).stderr
    assert "your own terminal" in said
    machine.write(machine.ledger, "rubbish " * 100)
    assert (signal(machine, "channel"), signal(machine, "canon")) == ("unknown", "no")


def test_onboarding_ends_by_itself(machine):
    machine.git("config", "--global", "commit.gpgsign", "true")
    for step in {*ONBOARDING_IDS, "canon", "fleet", "autocompact"} - {"signing"}:
        machine.builder("answer", step, "never")
    machine.start_text()
    machine.git("config", "--global", "commit.gpgsign", "false")
    assert "signing" not in walk(machine)


def test_on_unknown_onboarding_offers_once_and_just_in_time_never(machine):
    machine.program("matchblox", "echo sessions usage")
    for step in ("canon", "signing", "gh"):
        machine.builder("answer", step, "never")
    assert [offered(machine, "cursor") for _ in range(2)] == [["superpowers"], ["gstack"]]
    assert not {"fleet", "budget"} & set(walk(machine))


def test_a_yes_for_a_repository_step_holds_in_that_repository(machine):
    walk(machine, verdict="yes")
    assert machine.json("next", cwd=machine.new_repo("other"))["id"] == "canon"


def test_unattended_runs_subagents_and_compaction_get_no_step(machine):
    rollout = machine.write(machine.root / "rollout.jsonl", '{"payload":{"source":"exec"}}\n')
    assert offered(machine, env={"CLAUDE_CODE_SESSION_ATTENDED": "0"}) == []
    assert offered(machine, env={"CI": "true"}) == []
    assert offered(machine, fields={"source": "compact"}) == []
    assert offered(machine, "codex", {"transcript_path": str(rollout)}) == []
    assert offered(machine, "cursor", {"is_background_agent": True}) == []
    assert offered(machine, "opencode", payload("opencode", "session-start", "startup")) == []
    assert "Setup step" not in context(machine.hook("subagent-start"))
    assert offered(machine) == ["canon"]


def test_a_wrong_step_or_answer_lists_the_valid_ones(machine):
    said = machine.builder("answer", "gsatck", "yes", code=2).stderr
    assert all(step in said for step in BY_ID)
    assert re.search("yes.*later.*never", machine.builder("answer", "gh", "maybe", code=2).stderr)
    machine.builder("answer", "gh", "yes", "--value", "x", code=2)
    assert not machine.ledger.exists()


@pytest.mark.parametrize(
    ("harness", "name", "path", "content"),
    [
        ("claude", "superpowers", "plugins/installed_plugins.json", '{"superpowers@x": []}'),
        ("claude", "gstack", "skills/gstack/SKILL.md", ""),
        ("claude", "autocompact", "settings.json", '\ufeff{"autoCompactWindow": 400000}\r\n'),
        ("claude", "matchblox-setup", "settings.json", '{"hooks": "matchblox hook"}'),
        ("codex", "superpowers", "config.toml", '[plugins."superpowers@x"]'),
        ("codex", "gstack", "skills/gstack-qa/SKILL.md", ""),
        ("cursor", "gstack", "skills/gstack-qa/SKILL.md", ""),
        ("opencode", "superpowers", "opencode.jsonc", '{"plugin": ["superpowers@git+x"]}'),
        ("opencode", "matchblox-setup", "plugins/matchblox.ts", ""),
    ],
)
def test_signs_come_from_the_harnesss_own_folder(machine, harness, name, path, content):
    overrides = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "CURSOR_CONFIG_DIR", "OPENCODE_CONFIG_DIR")
    machine.write(machine.root / "config" / path, content)
    assert signal(machine, name, harness) == "no"
    env = dict.fromkeys(overrides, machine.root / "config")
    assert signal(machine, name, harness, env=env) == "yes"


@pytest.mark.parametrize(
    "script",
    [
        "exec /bin/sleep 30",
        "echo sessions usage; printf '\\377{['",
        "exec /usr/bin/yes",
        "kill -9 $$",
    ],
)
def test_a_probe_that_hangs_or_prints_rubbish_gives_unknown(machine, script):
    (machine.bin / "git").unlink()
    for name in ("gh", "git", "matchblox"):
        machine.program(name, script)
    known = machine.json("signals")["signals"]
    slow = ("gh", "signing", "two-sessions", "week-used")
    assert [(known[name]["state"], known[name]["value"]) for name in slow] == [
        ("unknown", None)
    ] * 4


def test_gh_is_never_asked_for_a_token_and_not_run_with_a_stored_account(machine):
    calls = machine.root / "calls"
    machine.program(
        "gh", f'echo "$*" >>"{calls}"; echo "You are not logged into any host" >&2; exit 1'
    )
    assert signal(machine, "gh") == "no"
    machine.write(machine.home / ".config/gh/hosts.yml", "github.com:\n  oauth_token: s3cret\n")
    assert signal(machine, "gh") == "yes"
    assert calls.read_text() == "auth status\n"


def test_session_start_uses_the_cache_and_survives_a_damaged_one(machine):
    calls = machine.root / "calls"
    machine.program("gh", f'echo >>"{calls}"; exit 1')
    machine.write(machine.home / ".cache/builder/signals.json", '{"gh": [1]}')
    assert offered(machine) == offered(machine) == ["canon"]
    assert calls.read_text() == "\n"


def test_matchblox_gets_only_verbs_that_its_help_lists(machine):
    calls = machine.root / "calls"
    machine.program("matchblox", f'echo "$1" >>"{calls}"; echo "matchblox [host] | setup"')
    machine.json("signals")
    assert set(calls.read_text().split()) == {"--help"}


@pytest.mark.parametrize(
    ("row", "state"),
    [
        (week(79), "no"),
        (week(85), "yes"),
        (week(85, "0001-01-01T00:00:00Z"), "yes"),
        (week(85, "2020-01-01T00:00:00+02:00"), "no"),
        (week(85, state="stale"), "unknown"),
    ],
)
def test_the_week_comes_from_matchblox(machine, row, state):
    matchblox(machine, usage=[row])
    assert signal(machine, "week-used") == state


def test_with_no_matchblox_the_processes_of_all_harnesses_count(machine):
    sleepers = []
    try:
        for name in ("claude", "codex", "opencode"):
            shutil.copy("/bin/sleep", machine.root / name)
            sleepers.append(subprocess.Popen([machine.root / name, "60"]))
        assert signal(machine, "three-sessions") == "yes"
        matchblox(machine, sessions=1)
        assert signal(machine, "two-sessions") == "no"
    finally:
        for process in sleepers:
            process.kill()
            process.wait()


def test_older_answers_count_until_the_ledger_has_its_own(machine):
    answers = {
        "superpowers": {"verdict": "never", "at": 1},
        "gstack": {"verdict": "Later", "at": time.time()},
        "gh": {"verdict": "later", "at": 1},
        **{step: {"verdict": "yes", "at": 1} for step in ("canon", "signing", "fleet")},
    }
    saved = "\ufeff" + json.dumps({"answers": answers}, indent="\t").replace("\n", "\r\n")
    old = machine.write(machine.state / "ledger.json", saved)
    assert machine.json("next", "--harness", "codex")["id"] == "gh"
    after = machine.json("answer", "gh", "never", "--harness", "codex")["next"]
    assert after["id"] == "code-graph"
    assert old.read_bytes() == saved.encode()
    old.write_text('{"onboarded": true}')
    assert not set(walk(machine)) & set(ONBOARDING_IDS)


def test_an_older_ledger_that_does_not_parse_is_named(machine):
    old = machine.write(machine.state / "ledger.json", '{"answers": {')
    assert str(old) in machine.builder("next").stderr
    assert str(old) in machine.builder("doctor", code=1).stdout


def test_older_files_are_read_until_the_new_place_has_something(machine):
    name = "code-graph/repos.txt"
    old = machine.write(machine.home / ".claude" / name, f"\ufeff\r\n {machine.repo}/\t\r\n")
    new = machine.write(machine.state / name, "\n")
    assert signal(machine, "code-graph", "codex") == "yes"
    assert machine.json("signals")["files"][name] == {"read": str(old), "write": str(new)}
    new.write_text("/another\n")
    assert signal(machine, "code-graph") == "no" and old.exists()
