"""Results of runs. The files in outputs/ come from the real runners, by make_outputs.py."""

from __future__ import annotations

import random
import re
import tracemalloc
from pathlib import Path

import pytest

from builder_core.checks import matching, results, runs, summaries

REAL = {
    (path.stem, case): (command, output, status == "0")
    for path in sorted(Path(__file__).with_name("outputs").glob("*.txt"))
    for case, status, command, output in re.findall(
        r"(?ms)^@@@ (\w+) (\d+) ([^\n]*)\n(.*?)(?=^@@@ |\Z)", path.read_text(encoding="utf-8")
    )
}
STATES = {"green": "passed", "red": "failed", "skipped": "none", "empty": "none"}
#: These print the same for such a run as for a green one.
LOOKS_GREEN = {
    ("go", "skipped"),
    ("gradle", "skipped"),
    ("gradle", "empty"),
    ("node", "empty"),
    ("node-spec", "empty"),
}
CASES = [key for key in REAL if key not in LOOKS_GREEN]


def states(command: str, output: str, passed: bool | None = True) -> list[str]:
    return [result.state for result in results.judge(runs.find(command, "/r"), output, passed)]


def real(runner: str, case: str) -> str:
    return REAL[runner, case][1]


def tail(output: str, count: int) -> str:
    return "".join(output.splitlines(keepends=True)[-count:])


def allowed(runner: str, case: str) -> set[str]:
    """Some runners, and each task runner, make an error of a run with no test."""
    return {STATES[case], *(["failed"] if case == "empty" and not REAL[runner, case][2] else [])}


@pytest.mark.parametrize(("runner", "case"), CASES)
def test_a_bare_run_has_its_true_result(runner: str, case: str) -> None:
    command, output, passed = REAL[runner, case]
    assert states(command, output, passed)[0] in allowed(runner, case)


@pytest.mark.parametrize(("runner", "case"), CASES)
def test_the_summary_decides_where_a_pipe_hides_the_status(runner: str, case: str) -> None:
    command, output, _ = REAL[runner, case]
    wanted = allowed(runner, case)
    if not output.strip():
        wanted = {"unknown"}
    elif case in ("skipped", "empty"):
        wanted.add("unknown")
    for text in (tail(output, 20), "\ufeff" + output.replace("\n", "\r\n")):
        assert states(f"{command} 2>&1 | tail -20", text)[0] in wanted


@pytest.mark.parametrize("runner", sorted({runner for runner, _ in REAL}))
def test_no_tail_turns_red_to_green_or_green_to_red(runner: str) -> None:
    for count in range(1, 25):
        command = f"{REAL[runner, 'red'][0]} 2>&1 | tail -{count}"
        assert states(command, tail(real(runner, "red"), count))[0] in ("failed", "unknown")
        assert states(command, tail(real(runner, "green"), count))[0] in ("passed", "unknown")


@pytest.mark.parametrize("runner", sorted({runner for runner, case in REAL if case == "skipped"}))
def test_a_task_runner_can_print_any_summary(runner: str) -> None:
    assert states("make test | tail -50", real(runner, "green")) == ["passed"]
    assert states("make test", real(runner, "red")) == ["failed"]


def test_no_filter_of_lines_turns_red_to_green() -> None:
    chance = random.Random(1)
    for (runner, case), (command, output, _) in REAL.items():
        for _ in range(10 if case == "red" else 0):
            kept = "\n".join(line for line in output.splitlines() if chance.random() < 0.5)
            assert states(f"{command} | grep x", kept) != ["passed"], (runner, kept)


def test_each_run_of_a_call_gets_its_own_summary() -> None:
    green, red, lint = real("pytest", "green"), real("pytest", "red"), real("ruff", "green")
    assert states("pytest a | tail; pytest b | tail", red + green) == ["failed", "passed"]
    assert states("pytest a >log; pytest b | tail", green) == ["unknown", "unknown"]
    assert states("ruff check . && pytest", lint + red, False) == ["passed", "failed"]
    assert states("ruff check . && pytest", real("ruff", "red"), False) == ["failed", "unknown"]
    assert states("make test >log; pytest | tail", green) == ["unknown", "unknown"]
    assert states("make test | tail", lint) == ["unknown"]
    both = real("go-verbose", "red") + real("go-verbose", "green")
    assert states("go test ./a | tail; go test ./b | tail", both) == ["failed", "passed"]


def test_a_failure_with_no_clear_owner_leaves_no_pass() -> None:
    assert "passed" not in states("make test && make check", real("pytest", "red"))
    assert states("pytest | tail; ./other", real("pytest", "green") + real("go", "red")) == [
        "unknown"
    ]


def test_a_later_command_does_not_fail_a_green_run() -> None:
    assert states("pytest && git push", real("pytest", "green"), False) == ["passed"]
    assert states("make test && git push", real("pytest", "green"), False) == ["unknown"]


def test_a_run_that_was_stopped_or_lists_is_no_pass_and_no_failure() -> None:
    cut = results.judge(runs.find("pytest", "/r"), real("pytest", "red"), False, was_cut=True)
    assert [result.state for result in cut] == ["none"]
    assert states("pytest --collect-only", "") == ["none"]
    assert states("pytest | tail", "!!!! KeyboardInterrupt !!!!\n1 passed in 0.5s") == ["none"]


def test_the_log_lines_of_a_green_run_are_no_failure() -> None:
    log = "ERROR db: 3 failed\nTraceback (most recent call last):\nFAILED to load\na.go:1:2: x\n"
    assert states("make test", log) == ["passed"]
    assert states("make test | tail", log + real("pytest", "green")) == ["passed"]
    assert states("make test | tail", real("pytest", "green") + log) == ["unknown"]


def test_a_filter_is_trusted_only_if_one_line_tells_all() -> None:
    assert states("pytest | grep passed", tail(real("pytest", "green"), 1)) == ["passed"]
    assert states("go test ./a | head", "ok  \tm/a\t0.1s") == ["passed"]
    assert states("go test ./... | head -1", "ok  \tm/a\t0.1s") == ["unknown"]


@pytest.mark.parametrize(
    ("pipe", "state"),
    [
        ("head -50", "passed"),
        ("head -n 2", "unknown"),
        ("grep -E '^(ok|FAIL)'", "passed"),
        ("grep 'ok\\|FAIL' | tail -5", "passed"),
        ("grep -v 'no test files'", "passed"),
        ("grep -E 'ok|--- (PASS|FAIL)'", "unknown"),
        ("grep -m2 -E 'ok|FAIL'", "unknown"),
        ("grep -v FAIL", "unknown"),
        ("grep ok | head -50", "unknown"),
    ],
)
def test_a_filter_that_cannot_have_dropped_a_failure_hides_nothing(pipe: str, state: str) -> None:
    assert states(f"go test ./... 2>&1 | {pipe}", "ok  \tm/a\t0.1s\nok  \tm/b\t(cached)") == [state]


def test_the_start_of_a_long_output_is_no_summary() -> None:
    assert states("go test ./... | cat", "Preview (first 2KB):\nok  \tm/a\t0.1s") == ["unknown"]
    reader = results.Reader()
    reader.feed(b"ok  \tm/a\t0.1s\n" + b"noise\n" * 199)
    assert states("go test ./... | head -200", reader.text) == ["unknown"]


@pytest.mark.parametrize(
    "error",
    [
        "bash: line 1: pytest: command not found",
        "/bin/sh: 1: pytest: not found",
        "bash: line 1: cd: a: No such file or directory",
        "(eval):cd:1: no such file or directory: a",
        "/bin/sh: 1: cd: can't cd to a",
    ],
)
def test_a_runner_that_did_not_start_did_not_fail(error: str) -> None:
    assert states("cd a && pytest", error, False) == ["none"]


@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("Passed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2", "passed"),
        ("Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2", "failed"),
        ("\t Executed 2 tests, with 0 failures (0 unexpected) in 0.1 (0.1) seconds", "passed"),
        ("\t Executed 2 tests, with 1 failure (0 unexpected) in 0.1 (0.1) seconds", "failed"),
        ("[test:unit] DONE 12 tests, 2 skipped in 1.5s", "passed"),
        ("[test:unit] DONE 12 tests, 2 skipped, 1 failure in 1.5s", "failed"),
        ("OK", "unknown"),
    ],
)
def test_hand_written_lines_of_runners_with_no_stored_output(line: str, state: str) -> None:
    assert states("make test | tail -1", line) == [state]


def test_each_runner_with_a_format_names_formats_that_exist() -> None:
    assert {name for names in summaries.FORMATS.values() for name in names} <= set(summaries.TABLE)


def test_the_size_of_a_chunk_changes_nothing() -> None:
    chance = random.Random(2)
    for _, output, _ in REAL.values():
        data, whole, split = output.encode(), results.Reader(), results.Reader()
        whole.feed(data)
        size = chance.randint(1, 40)
        for start in range(0, len(data), size):
            split.feed(data[start : start + size])
        assert split.text == whole.text


def test_a_digest_keeps_each_line_with_a_result_from_before_its_tail() -> None:
    for _, output, _ in REAL.values():
        short, long = results.Reader(), results.Reader()
        short.feed(output.encode())
        long.feed(output.encode() + b"noise\n" * 100)
        lines = [[mark.line for mark in matching.marks(one.text)] for one in (short, long)]
        assert lines[0] == lines[1]


def test_a_gigantic_stream_keeps_its_one_failure_in_bounded_memory() -> None:
    reader, green, line = results.Reader(), b"ok  \tm/a\t0.1s\n" * 5000, b"\xff" * (1 << 20)
    tracemalloc.start()
    for chunk in (green, b"50%\r\x1b[31m--- FAIL: TestA\x1b[0m\n", *[line] * 50, b"\n", green):
        reader.feed(chunk)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 << 20
    assert len(reader.text) < 10_000
    assert states("go test ./... | cat", reader.text) == ["failed"]


def test_a_go_run_of_all_packages_keeps_its_lines_beside_a_run_of_one():
    one, every = "go test ./a | tail -3", "go test ./... | tail"
    ok, bad = "ok  \tshop/a\t0.01s\n", "FAIL\tshop/b\t0.01s\nFAIL\n"
    assert states(f"{one} && {every}", ok * 3) == ["unknown", "passed"]
    assert states(f"{every}; {one}", ok * 3) == ["passed", "unknown"]
    for output in (ok, ok * 2 + bad, bad + ok * 2):
        assert "passed" not in states(f"{one} && {every}", output) + states(
            f"{every}; {one}", output
        )
