"""The README's support table says no more than the result files."""

import json

import pytest

from builder_core.dev.evals import fixtures, support
from builder_core.errors import BuilderError
from support.machine import ADAPTERS, ROOT
from support.toy import README, Checkout

WIRING = {"version": "1.0", "date": "2026-01-02", "passed": 2, "total": 2, "not_passed": []}


@pytest.fixture
def checkout(machine):
    made = Checkout(machine)
    for name in "ab":
        made.fixture(name, "- It is kind.\n")
    return made


def store(checkout, wiring=(), names="ab", harness="codex", **last):
    """Made-up results in a temporary folder. `last` changes the last fixture's entry."""
    entries = [
        {"fixture": name, "digest": fixtures.Fixture(checkout.evals / name).digest}
        | {"source": "account", "version": "1.0", "model": "m1", "date": "2026-01-03"}
        | {"runs": 1, "met": 1, "total": 1, "bullets": {"It is kind.": 1}, "lost": []}
        for name in names
    ]
    entries[-1].update(last)
    write, folder = checkout.machine.write, checkout.evals / "results"
    write(folder / "codex.json", json.dumps({"harness": harness, "fixtures": entries}))
    if wiring is not None:
        write(
            folder / "wiring/codex.json", json.dumps({"harness": "codex", **WIRING, **dict(wiring)})
        )


@pytest.mark.parametrize(
    "change, reason",
    [
        ({}, ""),
        ({"met": 0, "bullets": {"It is kind.": 0}}, "Unmet bullets: b."),
        ({"met": 0, "runs": 2}, "Unmet bullets: b."),
        ({"names": "a"}, "No current result: b."),
        ({"digest": "older"}, "No current result: b."),
        ({"names": "a", "digest": "older"}, "Each fixture has changed since its run."),
        ({"wiring": None}, "No run of `verify` is recorded."),
        ({"wiring": {"passed": 1, "not_passed": ["x"]}}, "Not every wiring check passed."),
    ],
)
def test_supported_needs_each_check_and_each_bullet(checkout, change, reason):
    store(checkout, **change)
    support.write(checkout.machine.repo)
    status, *_, given = checkout.row("Codex CLI")
    assert (status, given) == ("experimental" if reason else "supported", reason)


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"source": "script"}, "source"),
        ({"bullets": {"It is kind.": 0}}, "do not agree"),
        ({"wiring": {"not_passed": ["x"]}}, "do not agree"),
        ({"harness": "claude"}, "holds the results of 'claude'"),
    ],
)
def test_a_result_that_no_run_wrote_is_refused(checkout, change, cause):
    store(checkout, **change)
    with pytest.raises(BuilderError, match=cause):
        support.write(checkout.machine.repo)


def test_generate_gives_each_adapter_a_row_and_validate_catches_a_false_claim(checkout):
    machine, readme = checkout.machine, checkout.machine.repo / "README.md"

    def findings():
        found = json.loads(machine.tooling("dev", "validate", "--json", code=1).stdout)["findings"]
        return [finding["cause"] for finding in found if finding["check"] == "support"]

    source = "from builder_toy.adapter import *\nNAME = TITLE = 'bare'"
    bare = machine.write(machine.root / "more/builder_bare/adapter.py", source)
    machine.env["PYTHONPATH"] += f":{bare.parents[1]}"
    store(checkout)
    machine.write(readme, "\ufeff" + README.replace("\n", "\r\n"))
    machine.tooling("dev", "generate")
    text = readme.read_bytes().decode()
    assert text.startswith("\ufeff# Before\r\n") and text.endswith("-->\r\n\r\nAfter.\r\n")
    assert text.count("\r\n| ") == 1 + len([*ADAPTERS, "toy", "bare"])
    assert checkout.row("Codex CLI")[:3] == [
        "supported",
        "2 of 2 checks on 1.0, 2026-01-02",
        "2 of 2 bullets with m1 on 1.0, 2026-01-03",
    ]
    assert checkout.row("bare")[3].startswith("Project files only.")
    assert checkout.row("Cursor CLI")[3].endswith("The adapter cannot run evals.")
    assert checkout.row()[3].endswith("No real model has run the evals.")
    assert findings() == []
    machine.write(readme, text.replace("experimental", "supported", 1))
    assert findings() == ["The support table differs from the result files."]


def test_verify_records_a_failure_and_keeps_the_record_of_a_harness_that_did_not_run(checkout):
    store(checkout)
    checkout.machine.program("claude", '[ "$1" = --version ] && echo 9.9')
    checkout.machine.tooling("verify", "claude", "codex", "--record", code=1)
    assert checkout.row("Codex CLI")[0] == "supported"
    _, wiring, _, reason = checkout.row("Claude Code")
    assert wiring.startswith("0 of ") and " checks on 9.9, " in wiring
    assert reason.startswith("Not every wiring check passed.")


def test_the_readme_agrees_with_the_committed_results():
    assert not support.differs(ROOT)


def test_each_major_version_keeps_its_own_record(checkout):
    for version in ("1.9", "2.9"):
        checkout.machine.program("opencode", f'[ "$1" = --version ] && echo {version}')
        checkout.machine.tooling("verify", "opencode", "--record", code=1)
    first, second = checkout.row("opencode")[1].split("; ")
    assert " on 1.9, " in first and " on 2.9, " in second
