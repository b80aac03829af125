"""Tests, linters, type checkers and builds in a shell call, and their results.

Each shell call passes `might_run`, so this file imports nothing. A test holds its words to the
table in `runners.py`.
"""

from __future__ import annotations


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: These names say enough alone.
_RUNNERS = _words(
    "pytest unittest nose2 tox nox jest vitest mocha ava gotestsum ginkgo rspec phpunit pest "
    "paratest ctest bats ruff flake8 pylint black isort eslint oxlint biome prettier stylelint "
    "golangci staticcheck rubocop standardrb phpcs phpstan psalm swiftlint ktlint shellcheck "
    "actionlint mypy pyright basedpyright ty pyrefly tsc tsgo svelte make gmake ninja mvn mvnw "
    "imports gradle gradlew xcodebuild"
)
#: These need a word of `_TASKS` too.
_TOOLS = _words(
    "go cargo dotnet swift mix npm pnpm yarn bun deno node tsx just mise task turbo nx rake rails "
    "composer poe hatch pdm playwright cypress python python3 py php ruby artisan cmake bazel sbt "
    "zig dart flutter next vite ng react pre sh bash zsh bin script scripts"
)
_TASKS = _words(
    "test tests t spec specs e2e unit integration coverage check checks ci verify validate lint "
    "linter linters vet clippy nextest credo dialyzer analyze typecheck typechecks types typing "
    "build compile commit runtests"
)
#: What follows one of these is data.
_OTHERS = _words(
    "git gh cat ls grep rg sed awk head tail wc echo printf cd find diff which rm mv cp mkdir "
    "touch chmod nl jq curl"
)
_ENDS = str.maketrans(";&|(`", "\n\n\n\n\n")
_GAPS = str.maketrans(dict.fromkeys("\"'/\\.:=-_@,)<>{}", " "))


def might_run(text: str) -> bool:
    """False only if `runs.find` finds no runner of the table in the text."""
    words: set[str] = set()
    for piece in text.translate(_ENDS).split("\n"):
        first = piece.split(None, 1)
        if first and first[0] not in _OTHERS:
            words.update(piece.lower().translate(_GAPS).split())
            if "./" in piece:
                words.add("script")
    return not _RUNNERS.isdisjoint(words) or not (
        _TOOLS.isdisjoint(words) or _TASKS.isdisjoint(words)
    )
