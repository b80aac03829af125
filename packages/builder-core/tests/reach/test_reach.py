"""`builder reach`"""

import pytest

TEXT = '-x "done" $(touch ran) <b>&'


@pytest.fixture(autouse=True)
def no_real_notifier(machine):
    machine.env["PATH"] = str(machine.bin)
    (machine.bin / "git").symlink_to("/usr/bin/git")


def recorder(machine, name, first=""):
    log = machine.root / f"{name}.log"
    machine.program(name, f'{first}\nprintf "%s\\n" "$@" >>"{log}"')
    return log


def notify(machine, *words, **options):
    return machine.builder("reach", "person", *words, "--", TEXT, **options).stdout


def advice(machine, *words):
    return machine.run(machine.launcher, "reach", *words).stdout.partition(":")[0]


@pytest.mark.parametrize("notifier", ["notify-send", "osascript"])
def test_the_text_reaches_the_os_as_one_argument(machine, notifier):
    log = recorder(machine, notifier)
    assert "the OS" in notify(machine)
    assert log.read_text().splitlines()[-1] == f"[repo] {TEXT}"
    assert not (machine.repo / "ran").exists()


@pytest.mark.parametrize(
    ("help", "used"),
    [("  notify TEXT   tell you", True), ("  setup   hooks that notify you", False)],
)
def test_matchblox_comes_first_if_its_help_lists_the_verb(machine, help, used):
    log = recorder(machine, "matchblox", f'[ "$1" = --help ] && echo "{help}" && exit')
    desktop = recorder(machine, "notify-send")
    notify(machine)
    assert (log.exists(), desktop.exists()) == (used, not used)


def test_the_harnesss_tool_comes_before_the_os(machine):
    log, env = recorder(machine, "notify-send"), {"CODEX_THREAD_ID": "t"}
    assert "Not sent yet. Call send_message_to_user_async" in notify(machine, env=env)
    assert not log.exists()
    assert "the OS" in notify(machine, "--os", env=env)


def test_it_says_so_when_nothing_works(machine):
    machine.program("notify-send", "exit 1")
    assert "No notification went out" in notify(machine, code=1)


def test_rules_decide_for_teammates_and_rooms(machine, session):
    assert advice(machine, "teammate", "@owner", "a") == "draft"
    assert advice(machine, "room", "#dev", "a") == "deny"
    machine.builder("rules", "add", "allow", "message", "#dev")
    machine.builder("rules", "add", "deny", "message", "@owner")
    assert advice(machine, "room", "dev", "a") == "send"
    assert advice(machine, "teammate", "@Owner", "b") == "deny"
    agent = session()
    assert agent.mcp("post_message", channel="#dev", text="a") == (None, "")
    assert "rule 2" in agent.mcp("post_message", to="#dev, @owner", text="a")[1]
    assert agent.mcp("post_message", to="#dev, #all")[0] and agent.mcp("archive", channel="#dev")[0]


def test_a_repeat_and_a_seventh_message_in_an_hour_are_skipped(machine):
    texts = ["One", " one ", *"23456", "7"]
    said = [advice(machine, "teammate", "@owner", text) for text in texts]
    assert said == ["draft", "skip", *["draft"] * 5, "skip"]
    machine.sql("UPDATE records SET at = at - 3601")
    assert advice(machine, "teammate", "@owner", "one") == "draft"


def test_the_channel_is_recorded(machine):
    assert machine.json("reach", "channel", code=1) == {"channel": None}
    machine.builder("reach", "channel", "#équipe")
    assert machine.json("reach", "channel") == {"channel": "#équipe"}
    assert machine.json("signals")["signals"]["channel"]["state"] == "yes"
