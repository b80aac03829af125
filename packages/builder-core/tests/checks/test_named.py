"""Which spellings meet a named check."""

from __future__ import annotations

from pathlib import Path

import pytest

from builder_core.checks import named, runs

ROOT = "/home/ann/app"


@pytest.mark.parametrize(
    ("check", "text", "verdict"),
    [
        ("pytest -q", "timeout 60 uv run python -m pytest -xvv --color=no | tail", "whole"),
        ("pytest tests/", "NO_COLOR=1 pytest ./tests", "whole"),
        ("pytest tests/unit", "pytest tests", "whole"),
        ("pytest tests", "pytest", "whole"),
        ("python3 -m unittest", "python -m unittest discover -v", "whole"),
        ("pytest | tail -2", "pytest", "whole"),
        (". .venv/bin/activate && pytest", "uv run pytest", "whole"),
        ("npm test", "npm run test --silent", "whole"),
        ("npm run smoke", "npm run -s smoke", "whole"),
        ("cd web && npm test", "npm --prefix web test", "whole"),
        ("go test ./pkg", "go test -race -count=1 ./...", "whole"),
        ("make lint test", "make test V=1; make lint", "whole"),
        ("mvn test", "./mvnw -B clean verify", "whole"),
        ("ruff check . && pytest", "pytest -q; ruff check", "whole"),
        ("./gate.sh --all", "bash gate.sh --all 2>&1 | tail", "whole"),
        ("! grep -r TODO src", "! grep -r TODO src", "whole"),
        ("pytest", "pytest tests/test_a.py", "part"),
        ("pytest", "pytest -m 'not slow'", "part"),
        ("pytest", "pytest --some-plugin-option", "part"),
        ("pytest", "cd src && pytest", "part"),
        ("pytest", "SKIP_SLOW=1 pytest", "part"),
        ("DB=real pytest", "pytest", "part"),
        ("pytest e2e", "pytest", "part"),
        ("go test ./...", "go test .", "part"),
        ("go test -race ./...", "go test ./...", "part"),
        ("go test -tags=e2e ./...", "go test ./...", "part"),
        ("cargo test --workspace", "cargo test", "part"),
        ("mvn test", "mvn verify -DskipTests", "part"),
        ("npm test", "npm run test:unit", "part"),
        ("npm test", "npm test -- -t login", "part"),
        ("ruff check && pytest", "pytest", "part"),
        ("pytest", "pytest --collect-only", None),
        ("pytest", "cd ../other && pytest", None),
        ("pytest", "cd $THERE && pytest", None),
        ("npm test", "npm run lint", None),
        ("bun test", "bun run test", None),
        ("./gate.sh --all", "./gate.sh", None),
        ("! grep -r TODO src", "grep -r TODO src", None),
    ],
)
def test_match(check: str, text: str, verdict: str | None) -> None:
    assert named.match(runs.find(text, ROOT, [check]), check, ROOT) == verdict


def test_a_preparation_in_a_named_check_is_no_test() -> None:
    found = runs.find("npm ci && ./gate.sh", ROOT, ["npm ci && ./gate.sh"])
    assert [run.kind for run in found] == ["build", "test"]


def test_a_named_check_starts_in_the_root() -> None:
    assert runs.find("cd .. && ./gate.sh", ROOT + "/src", ["./gate.sh"], ROOT)
    assert not runs.find("./gate.sh", ROOT + "/src", ["./gate.sh"], ROOT)


def test_a_named_file_of_tests_owns_its_status_and_a_named_filter_does_not() -> None:
    for check, owns in (("python test_a.py", True), ("pytest | grep passed", False)):
        assert [run.owns_pass for run in runs.find(check, ROOT, [check])] == [owns]


def test_a_link_to_the_root_is_the_root(tmp_path: Path) -> None:
    (tmp_path / "link").symlink_to(tmp_path)
    found = runs.find("cd link && pytest -v", str(tmp_path))
    assert named.match(found, "pytest", str(tmp_path)) == "whole"
