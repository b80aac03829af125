"""What runners print about their result, as a table of lines.

To add a runner, add its lines to `TABLE` and its name to `FORMATS`. A pattern matches from the
start of a line, and the first match wins. So a format lists its failures first. A pattern must
not depend on a digit from 2 to 9, since `results.Reader` first tries a line with those as 1.
"""

from __future__ import annotations

from typing import NamedTuple

#: The line shows a failure, whatever the exit status is.
FAILS = "fails"
#: The line often shows a failure, but a green run can log it too.
WARNS = "warns"
#: Tests ran, and the line counts no failure.
PASSES = "passes"
#: Nothing failed. The line does not say whether a test ran.
CLEAN = "clean"
#: The run had no test, or skipped each one.
EMPTY = "empty"
#: One piece of the run, such as a package, ran no test.
IDLE = "idle"
#: Something stopped the runner.
STOPS = "stops"
#: A program, a task or a folder is missing. With no other sign, the runner did not start.
MISSES = "misses"
#: The line has a meaning only beside another line.
NOTES = "notes"

#: The format of the lines that a shell or a task runner prints.
ANY = "any"


class Sign(NamedTuple):
    says: str
    pattern: str
    #: One run prints one such line, at its end.
    is_last: bool = False


_N = r"[1-9]\d*"
_PYTEST = r"(?:=+ )?(?=(?:\d+ [a-z ]+, )*\d+ [a-z ]+ in [\d.]+ ?s(?:econds)?\b)"
_CARGO = r"test result: "
_NEXTEST = r"(?:Summary \[[ \d.s]+\] [\d/]+ tests? run|cargo test): "
_MAVEN = r"(?:\[\w+\] )?Tests run: "
_MIX = r"(?=(?:\d+ (?:doctests?|propert(?:y|ies)|tests?), )+\d+ failures?)"

TABLE: dict[str, list[Sign]] = {
    "pytest": [
        Sign(FAILS, rf"{_PYTEST}.*\b{_N} (?:subtests? )?(?:failed|errors?)\b", True),
        Sign(PASSES, rf"{_PYTEST}.*\b{_N} x?passed", True),
        Sign(EMPTY, rf"{_PYTEST}\d+ (?:skipped|deselected|xfailed|warning|tests? collected)", True),
        Sign(EMPTY, r"(?:=+ )?no tests (?:ran|collected)\b", True),
        Sign(FAILS, r"(?:FAILED|ERROR) \S+\.py(?:::\S|$| - )|=+ (?:FAILURES|ERRORS) =+$"),
        Sign(FAILS, r"\S+\.py::\S+ (?:FAILED|ERROR)\b|INTERNALERROR>"),
        Sign(FAILS, r"(?:FAIL Required test coverage|ERROR: Coverage failure)"),
        Sign(FAILS, r"(?:\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$"),
        Sign(FAILS, r"ImportError while loading conftest"),
        Sign(STOPS, r"!+ (?:KeyboardInterrupt|_pytest\.outcomes\.Exit)"),
        Sign(FAILS, rf"Pytest: .*\b{_N} failed", True),
        Sign(PASSES, rf"Pytest: {_N} passed", True),
    ],
    "unittest": [
        Sign(FAILS, r"FAILED \((?:failures|errors|skipped|expected \w+|unexpected \w+)=", True),
        Sign(FAILS, r"(?:FAIL|ERROR): \w+ \([\w.]+\)"),
        Sign(NOTES, r"Ran \d+ tests? in [\d.]+s$"),
        Sign(PASSES, r"OK(?: \((?:skipped|expected failures)=.*\))?$", True),
        Sign(EMPTY, r"NO TESTS RAN", True),
    ],
    "tox": [
        Sign(FAILS, r"[\w.-]+: FAIL code -?\d|evaluation failed :\(|nox > Session \S+ failed"),
        Sign(CLEAN, r"congratulations :\)|nox > Session \S+ was successful"),
    ],
    "jest": [
        Sign(FAILS, rf"Tests: +{_N} failed", True),
        Sign(PASSES, rf"Tests: +(?:\d+ \w+, )*{_N} passed, \d+ total", True),
        Sign(EMPTY, r"Tests: +(?:\d+ (?:skipped|todo), )*\d+ total|No tests found, exit", True),
        Sign(FAILS, rf"(?:Test Suites|Snapshots): +{_N} failed|Jest: .*threshold.* not met"),
        Sign(CLEAN, r"Test Suites: .*\d+ passed"),
    ],
    "vitest": [
        Sign(FAILS, rf"Tests +{_N} failed", True),
        Sign(PASSES, rf"Tests +{_N} passed.*\(\d+\)$", True),
        Sign(EMPTY, r"Tests +(?:no tests|\d+ (?:skipped|todo))|No test files found", True),
        Sign(FAILS, rf"Test Files +{_N} failed|(?:Type )?Errors +{_N} (?:errors?|failed)$"),
        Sign(FAILS, r"⎯+ (?:Failed (?:Tests|Suites)|Unhandled Errors|Startup Error)"),
        Sign(FAILS, r"ERROR: Coverage for .* does not meet"),
        Sign(CLEAN, r"Test Files +\d+ passed"),
        Sign(FAILS, rf"PASS \(\d+\) FAIL \({_N}\)", True),
        Sign(PASSES, rf"PASS \({_N}\) FAIL \(0\)", True),
    ],
    "mocha": [
        Sign(FAILS, rf"{_N} failing$"),
        Sign(PASSES, rf"{_N} passing \(\d+m?s?\)$"),
        Sign(EMPTY, r"0 passing \(\d+m?s?\)$|Error: No test files found"),
    ],
    "node": [
        Sign(FAILS, rf"[#\u2139] (?:fail|cancelled) {_N}$|✖ failing tests:"),
        Sign(FAILS, r"not ok \d+ (?!.*# (?i:todo|skip))"),
        Sign(PASSES, rf"[#\u2139] pass +{_N}$"),
        Sign(EMPTY, r"[#\u2139] pass +0$"),
        Sign(CLEAN, r"[#\u2139] fail +0$"),
        Sign(IDLE, rf"[#\u2139] (?:skipped|todo) {_N}$"),
        Sign(NOTES, r"[#\u2139] duration_ms [\d.]+$", True),
    ],
    "bun": [
        Sign(FAILS, rf"{_N} fail$|\(fail\) "),
        Sign(WARNS, rf"{_N} errors?$"),
        Sign(PASSES, rf"{_N} pass$"),
        Sign(EMPTY, r"0 pass$|No tests found!|error: (?:0 test files|regex .* matched 0 tests)"),
        Sign(CLEAN, r"0 fail$"),
        Sign(NOTES, r"Ran \d+ tests? across \d+ files?", True),
    ],
    "deno": [
        Sign(FAILS, r"FAILED \| \d+ passed", True),
        Sign(PASSES, rf"ok \| {_N} passed", True),
        Sign(EMPTY, r"ok \| 0 passed|error: No test modules found", True),
        Sign(FAILS, r"error: (?:Test|Type checking) failed\.?$"),
    ],
    "playwright": [
        Sign(FAILS, rf"{_N} failed$|{_N} errors? w\w+ not a part of any test"),
        Sign(FAILS, r"(?:\[[\w -]+\] \u203a )?\S+:\d+:\d+ \u203a .* ─+$"),
        Sign(STOPS, rf"{_N} interrupted$"),
        Sign(PASSES, rf"{_N} passed \([\d.]+(?:ms|s|m|h)\)$"),
        Sign(IDLE, rf"{_N} skipped$"),
        Sign(EMPTY, r"Error: No tests found"),
    ],
    "go": [
        Sign(FAILS, r"FAIL$|FAIL\s+\S+\s+(?:[\d.]+s|\[\w+ failed\])|--- FAIL: |=== FAIL: "),
        Sign(FAILS, r'\{"Time":"[^"]*","Action":"fail"|panic: test timed out'),
        Sign(IDLE, r"ok\s+\S+\s.*\[no tests to run\]|\?\s+\S+\s+\[no test files\]"),
        Sign(PASSES, r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))"),
        Sign(NOTES, r"--- PASS: "),
        Sign(NOTES, r"--- SKIP: "),
        Sign(EMPTY, r"no packages to test$"),
        Sign(WARNS, r"(?:vet: )?\S+\.go:\d+:\d+: |panic: |WARNING: DATA RACE"),
    ],
    "gotestsum": [
        Sign(FAILS, rf"DONE (?:\d+ runs, )?\d+ tests?.* {_N} (?:failures?|errors?)", True),
        Sign(EMPTY, r"DONE (?:0 tests|(?P<all>\d+) tests?, (?P=all) skipped)", True),
        Sign(PASSES, r"DONE \d+ tests?(?:, \d+ skipped)? in ", True),
        Sign(FAILS, rf"Go test: .*\b{_N} failed", True),
        Sign(PASSES, rf"Go test: {_N} passed", True),
        Sign(EMPTY, r"Go test: No tests found", True),
    ],
    "cargo": [
        Sign(FAILS, rf"{_CARGO}FAILED|test \S.* \.\.\. FAILED$"),
        Sign(FAILS, r"error: (?:(?:doc)?test (?:run )?failed|could not compile|\d+ targets? fail)"),
        Sign(WARNS, r"error\[E\d+\]: "),
        Sign(PASSES, rf"{_CARGO}ok\. {_N} passed"),
        Sign(IDLE, rf"{_CARGO}ok\. 0 passed"),
        Sign(FAILS, rf"{_NEXTEST}.*\b{_N} (?:failed|timed out)", True),
        Sign(PASSES, rf"{_NEXTEST}{_N} passed", True),
        Sign(EMPTY, r"Summary \[.*\] 0 tests run", True),
    ],
    "cargo build": [Sign(CLEAN, r"Finished \S+ (?:profile )?\[.*\] target")],
    "rspec": [
        Sign(FAILS, rf"\d+ examples?, (?:{_N} failure|.*errors? occurred)", True),
        Sign(EMPTY, r"0 examples, |(?P<each>\d+) examples?, 0 failures, (?P=each) pending", True),
        Sign(PASSES, r"\d+ examples?, 0 failures", True),
        Sign(FAILS, r"rspec '?\./\S+ # "),
    ],
    "minitest": [
        Sign(FAILS, rf"\d+ (?:runs|tests), \d+ assertions,.* {_N} (?:failures|errors)", True),
        Sign(EMPTY, r"(?P<runs>\d+) runs, \d+ assertions, .* (?P=runs) skips", True),
        Sign(PASSES, rf"{_N} (?:runs|tests), \d+ assertions, 0 failures, 0 errors", True),
    ],
    "phpunit": [
        Sign(FAILS, rf"Tests: \d+, Assertions: .*(?:Failures|Errors): {_N}", True),
        Sign(EMPTY, r"Tests: (?P<count>\d+), .*(?:Skipped|Incomplete): (?P=count)\b", True),
        Sign(EMPTY, r"Tests: (?P<warned>\d+), Assertions: 0, Warnings: (?P=warned)\.", True),
        Sign(PASSES, rf"OK \({_N} tests?, |Tests: {_N}, Assertions: ", True),
        Sign(PASSES, rf"Tests: +(?:\d+ \w+, )*{_N} passed \(\d+ assertions?\)", True),
        Sign(EMPTY, r"No tests executed!", True),
        Sign(FAILS, r"(?:FAILURES|ERRORS)!$|PHP (?:Fatal|Parse) error: "),
    ],
    "maven": [
        Sign(FAILS, r"(?:\[INFO\] )?BUILD FAILURE$", True),
        Sign(FAILS, rf"{_MAVEN}.*(?:Failures|Errors): {_N}|\[ERROR\] Failed to execute goal"),
        Sign(FAILS, r"\[ERROR\] (?:-> )?\[Help 1\]|\[ERROR\] +mvn <args> -rf"),
        Sign(IDLE, rf"{_MAVEN}(?P<run>\d+), .*Skipped: (?P=run)\b"),
        Sign(IDLE, r"\[INFO\] (?:No tests to run|Tests are skipped)"),
        Sign(PASSES, rf"{_MAVEN}{_N}, Failures: 0, Errors: 0, Skipped: \d+$"),
        Sign(CLEAN, r"(?:\[INFO\] )?BUILD SUCCESS$", True),
    ],
    "gradle": [
        Sign(FAILS, r"BUILD FAILED(?: in |$)", True),
        Sign(FAILS, rf"FAILURE: Build |\d+ tests? completed, {_N} failed|> Task \S+ FAILED"),
        Sign(IDLE, r"(?:> Task )?\S*:test (?:NO-SOURCE|SKIPPED)$"),
        Sign(PASSES, r"(?:> Task )?\S*:test(?: UP-TO-DATE| FROM-CACHE)?$"),
        Sign(CLEAN, r"BUILD SUCCESSFUL(?: in |$)", True),
    ],
    "dotnet": [
        Sign(FAILS, r"Failed! +- |Test Run (?:Failed|Aborted)\.|Build FAILED\.|Build failed with"),
        Sign(FAILS, rf"Test summary: total: \d+[,;] failed: {_N}|Test run summary: Failed!"),
        Sign(FAILS, r"\S.*: error (?:CS|FS|MSB|NU|NETSDK)\d+: "),
        Sign(PASSES, rf"Passed! +- Failed: +0, Passed: +{_N}|Test run summary: Passed!"),
        Sign(PASSES, rf"Test summary: .* succeeded: {_N}|Test Run Successful\."),
        Sign(IDLE, r"Skipped! +- |No test (?:is available|matches)|Test summary: .* succeeded: 0"),
    ],
    "dotnet build": [Sign(CLEAN, r"Build succeeded\b")],
    "swift": [
        Sign(FAILS, rf"Executed \d+ tests?, with (?:.* and )?{_N} failure|\*\* \w+ FAILED \*\*"),
        Sign(FAILS, r"(?:\S )?Test run with .* failed after|Test (?:Case|Suite) '.*' failed"),
        Sign(IDLE, r"Executed (?:0 tests|(?P<some>\d+) tests?, with (?P=some) tests? skipped)"),
        Sign(IDLE, r"(?:\S )?Test run with 0 tests"),
        Sign(PASSES, r"Executed \d+ tests?, with |(?:\S )?Test run with .* passed after"),
        Sign(CLEAN, r"\*\* TEST SUCCEEDED \*\*"),
        Sign(WARNS, r"\S+\.swift:\d+:\d+: error: "),
    ],
    "swift build": [Sign(CLEAN, r"Build complete!|\*\* BUILD SUCCEEDED \*\*")],
    "ctest": [
        Sign(FAILS, rf"\d+% tests passed, {_N} tests failed", True),
        Sign(PASSES, rf"100% tests passed(?:, 0 tests failed)? out of {_N}", True),
        Sign(EMPTY, r"No tests were found!!!", True),
        Sign(FAILS, r"The following tests FAILED:|Errors while running CTest"),
        Sign(NOTES, r"\d+ - \S+ \(Skipped\)$"),
    ],
    "mix": [
        Sign(FAILS, rf"{_MIX}.*\b{_N} (?:failures?|invalid)", True),
        Sign(PASSES, rf"{_MIX}\d", True),
        Sign(EMPTY, r"There are no tests to run|0 failures$", True),
        Sign(FAILS, r"== Compilation error in file"),
    ],
    "ruff": [
        Sign(FAILS, rf"Found {_N} errors?(?:\.$| \(\d+ fixed, {_N} remaining)", True),
        Sign(FAILS, rf"{_N} files? would be reformatted", True),
        Sign(CLEAN, r"All checks passed!|Found \d+ errors? \(\d+ fixed, 0 remaining", True),
        Sign(CLEAN, r"\d+ files? already formatted$", True),
        Sign(FAILS, r"\[\*\] \d+ fixable with|No fixes available \("),
    ],
    "mypy": [
        Sign(FAILS, rf"Found {_N} errors? in \d+ files? \(", True),
        Sign(CLEAN, r"Success: no issues found", True),
        Sign(WARNS, r"\S+\.pyi?:\d+(?::\d+)?: error: "),
    ],
    "pyright": [
        Sign(FAILS, rf"{_N} errors?, \d+ warnings?, \d+ (?:informations?|notes?)", True),
        Sign(CLEAN, r"0 errors, \d+ warnings?, \d+ (?:informations?|notes?)", True),
    ],
    "tsc": [Sign(FAILS, r"(?:\S+(?:\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+: ")],
    "eslint": [
        Sign(FAILS, rf"✖ \d+ problems? \({_N} error|ESLint found too many warnings"),
        Sign(FAILS, r"Oops! Something went wrong!"),
        Sign(CLEAN, r"✖ \d+ problems? \(0 errors"),
    ],
    "biome": [Sign(CLEAN, r"Checked \d+ files? in ")],
    "golangci-lint": [
        Sign(FAILS, rf"{_N} issues:$|golangci-lint: {_N} issues", True),
        Sign(CLEAN, r"0 issues\.$|golangci-lint: No issues found", True),
    ],
    ANY: [
        Sign(FAILS, r"FAIL +(?:\S+ +)?\S+\.[cm]?[jt]sx?\b"),
        Sign(STOPS, r"(?:KeyboardInterrupt|\^C|signal: interrupt|Terminated)$"),
        Sign(STOPS, r"g?make(?:\[\d+\])?: \*\*\* .*(?:Interrupt|Terminated)"),
        Sign(MISSES, r"g?make: \*\*\* No rule to make target .[\w:-]+.\.  Stop"),
        Sign(MISSES, r"\S+:(?: line)?(?: \d+:)? ?cd:(?: can't cd to | ?\S+: [Nn]o such file)"),
        Sign(MISSES, r"npm (?:ERR!|error) Missing script|\S*python[\d.]*: No module named"),
        Sign(FAILS, r"g?make(?:\[\d+\])?: \*\*\* |ninja: build stopped"),
        Sign(FAILS, r"npm (?:ERR!|error) (?:Lifecycle script|Test failed|code ELIFECYCLE)"),
        Sign(FAILS, r"\[?(?:ELIFECYCLE|ERR_PNPM_RECURSIVE_\w+)\b|error Command failed with exit"),
        Sign(FAILS, r'error: (?:script ".*" exited with|[Rr]ecipe `.*` failed)'),
        Sign(
            FAILS, r"(?:mise )?ERROR (?:task failed|\S+ exited with non-zero)|task: Failed to run"
        ),
        Sign(FAILS, r"ERROR +run failed: |NX +(?:Running|Ran) targets? .*failed|Failed tasks:$"),
        Sign(WARNS, r"Traceback \(most recent call last\)|Segmentation fault|Killed$"),
        Sign(MISSES, r"\S+: (?:(?:line )?\d+: )?(?:\S+: (?:command )?|command )not found"),
    ],
    "tasks": [
        Sign(CLEAN, r"Tasks: +(?P<tasks>[1-9]\d*) successful, (?P=tasks) total"),
        Sign(CLEAN, r"NX +Successfully ran targets? "),
        Sign(EMPTY, r"No tasks were (?:executed|run)"),
    ],
}

#: The formats that a runner prints. Any other runner, such as a task runner, can print each one.
FORMATS: dict[str, tuple[str, ...]] = {
    **{name: (name,) for name in TABLE if name not in ("tox", "tasks", "bun", "deno", ANY)},
    "go": ("go", "gotestsum"),
    "gotestsum": ("go", "gotestsum"),
    "golangci-lint": ("golangci-lint", "go"),
    "cargo": ("cargo", "cargo build"),
    "mvn": ("maven",),
    "dotnet": ("dotnet", "dotnet build"),
    "swift": ("swift", "swift build"),
    "xcodebuild": ("swift", "swift build"),
    "pest": ("phpunit", "jest"),
    "biome": ("biome", "ruff"),
}
#: These formats say nothing good about a test run.
NO_TESTS = frozenset(
    {"ruff", "mypy", "pyright", "tsc", "eslint", "biome", "golangci-lint"}
    | {"cargo build", "dotnet build", "swift build"}
)
#: These print a result for each package or project, so a filter can drop the red one.
IN_PIECES = frozenset({"go", "cargo", "dotnet", "swift", "mocha", "playwright", "biome"})
#: These count the failures on a line of its own, so a filter must keep that line.
IN_TWO_LINES = frozenset({"jest", "vitest", "node", "bun", "maven", "gradle"})
