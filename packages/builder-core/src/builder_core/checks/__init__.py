"""Tests, linters, type checkers and builds in a shell call, and their results.

Each shell call passes `might_run`, so this file imports nothing at its top. A test holds its words
to the table in `runners.py`.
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
    "cypress imports gradle gradlew xcodebuild"
)
#: These need a word of `_TASKS` too.
_TOOLS = _words(
    "go cargo dotnet swift mix npm pnpm yarn bun deno node tsx just mise task turbo nx rake rails "
    "composer poe hatch pdm pixi pipenv rye devbox django rb js mjs "
    "playwright python python3 py php ruby artisan cmake bazel sbt "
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


def _has_words(text: str) -> bool:
    words: set[str] = set()
    for piece in text.translate(_ENDS).split("\n"):
        first = piece.split(None, 1)
        if first and (first[0] not in _OTHERS or " -exec" in piece):
            words.update(piece.lower().translate(_GAPS).split())
            if "./" in piece:
                words.add("script")
    return not _RUNNERS.isdisjoint(words) or not (
        _TOOLS.isdisjoint(words) or _TASKS.isdisjoint(words)
    )


def might_run(text: str) -> bool:
    """False if the text names no runner of the table, and no task or script of a usual name."""
    if not _has_words(text):
        return False
    if "<<" not in text and "'" not in text and '"' not in text:
        return True
    # The words can be prose, as in a commit message. The reader is far cheaper than `runs`.
    from builder_core.shell import reader

    try:
        commands = reader.read(text, None)
    except reader.UnreadableError:
        return False
    return any(
        _has_words(" ".join([*command.via, *(word for word in command.words if " " not in word)]))
        for command in commands
        if command.program not in _OTHERS
    )
