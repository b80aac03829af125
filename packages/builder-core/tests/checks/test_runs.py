"""Which checks a shell call runs, and what becomes of their status and output."""

from __future__ import annotations

import random
import subprocess
import sys
from pathlib import Path

import pytest

from builder_core.checks import might_run, runners, runs
from builder_core.checks.runs import Run

ROOT = "/home/ann/app"


def one(text: str) -> Run:
    (run,) = runs.find(text, ROOT)
    assert might_run(text)
    return run


def cases(text: str) -> list[str]:
    return [case.strip() for case in text.replace("\n", "  ").split("  ") if case.strip()]


WHOLE = {
    "test": """
        pytest -xvv -n auto --tb short  pytest --cov src -q  pytest .  python3.12 -m unittest
        .venv/bin/python -m pytest  coverage run -m pytest  tox  python manage.py test
        npx jest --ci  pnpm exec vitest run  yarn vitest  bun test  bun run test  node --test
        npx playwright test  go test -count 1 -race ./...  cargo +nightly test -- --nocapture
        cargo nextest run  bundle exec rspec  bin/rails test  vendor/bin/phpunit  php artisan test
        ./mvnw -q clean verify  ./gradlew test  dotnet test  swift test  ctest -j 4  mix test
        npm t  npm run test:ci  npm test -- --watchAll=false  pnpm -r test  make -j4 lint test
        just check  mise run ci  task test  turbo run test  nx run-many -t test  pdm run test
        ./scripts/test.sh  bash run_tests.sh  script/test  rtk go test ./...  rtk uv run pytest
        rtk test cargo test  mise exec -- go test ./...  T=pytest; $T  bash -lc 'npm test'
        time env A=1 timeout 60 uv run --with x pytest
    """,
    "lint": """
        ruff check .  ruff format --check  npx eslint .  go vet ./...  golangci-lint run
        cargo clippy -- -D warnings  npm run lint:fix  mise run fmt:check  npx biome check
    """,
    "type": "mypy  npx tsc --noEmit  pnpm typecheck  npm run check:types  cargo check",
    "build": "make  go build ./...  npm run build  mvn package -DskipTests  gradle build -x test",
}


@pytest.mark.parametrize(("kind", "text"), [(k, t) for k in WHOLE for t in cases(WHOLE[k])])
def test_a_whole_run(kind: str, text: str) -> None:
    run = one(text)
    assert (run.kind, run.runs_nothing, run.owns_pass, run.cwd) == (kind, False, True, ROOT)
    assert not run.is_part or "-x test" in text
    assert one(run.command)[:4] == run[:4]


@pytest.mark.parametrize(
    "text",
    cases("""
        pytest tests/test_a.py  pytest -k login  pytest --lf  PYTEST_ADDOPTS='-k a' pytest
        python -m unittest tests.test_a  go test  go test ./pkg/...  go test ./... -run TestA
        go test --short ./...  cargo test parse  cargo test -p core  npm test -- a.test.js
        pnpm --filter web test  pnpm --filter web exec vitest  yarn workspace web test
        mvn test -Dtest=A  ./gradlew :app:test  dotnet test --filter A  make test PKG=a
        nx test web  nx run web:test  tox -e py39  ls | xargs pytest  pytest $FILES
    """),
)
def test_a_part(text: str) -> None:
    assert one(text).is_part


@pytest.mark.parametrize(
    "text",
    cases("""
        pytest --collect-only -q  pytest --version  cargo test --no-run  cargo test -- --list
        go test -list . ./...  jest --watch  vitest list  make -n test  npm run test:watch  ctest -N
    """),
)
def test_a_run_of_nothing(text: str) -> None:
    assert one(text).runs_nothing


@pytest.mark.parametrize(
    "text",
    cases("""
        npm ci  npm install jest  pip install pytest  ruff format .  test -f a  node app.js
        make test-clean  make test.o  npm run test:setup  yarn add vitest  which pytest
        python /tmp/test_a.py  python verify.py  ./test-harness.sh start  builder prove -- pytest
        echo pytest  ssh host pytest  pytest 'unclosed
    """),
)
def test_no_run(text: str) -> None:
    assert runs.find(text, ROOT) == []


@pytest.mark.parametrize("key", runners.RUNNERS)
def test_the_quick_filter_knows_each_runner(key: str) -> None:
    runner = runners.RUNNERS[key]
    task = "test" if runner.kind == runners.TASKS else ""
    assert one(f"{key} {task} {runner.needs.partition(' ')[0]}").runner == key.split()[0]


def test_a_call_that_is_no_check_loads_no_table() -> None:
    texts = [
        "git status",
        "go doc fmt",
        "npm view react",
        "cat tests/test_a.py | head",
        "grep -E 'jest|pytest' a",
        "git commit -m \"$(cat <<'E'\nfix: a\n\nmake test passes\nE\n)\"",
        "python3 -c 'import a; a.test()'",
    ]
    script = (
        f"import sys; sys.path.insert(0, {str(Path(runs.__file__).parents[2])!r})\n"
        f"from builder_core.checks import might_run; print(any(map(might_run, {texts!r})))\n"
        "print({'re', 'typing', 'builder_core.checks.runners'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-IS", "-c", script], capture_output=True, text=True)
    assert done.stdout == "False\nset()\n"


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("cd . && pytest 2>&1 && echo ok", "owns_pass owns_failure"),
        ("sed -i s/a/b/ a.py; pytest", "owns_pass owns_failure"),
        ("pytest && git commit -am a && git push", "owns_pass"),
        ("pytest | tee log | tail -3", ""),
        ("set -o pipefail; pytest | tail", "owns_pass owns_failure"),
        ("set -o pipefail; pytest | grep a", "owns_pass filtered"),
        ("(pytest; echo $?) | head", "filtered"),
        ("pytest > /tmp/log; tail /tmp/log", ""),
        ("pytest > /tmp/log; grep passed /tmp/log", "filtered"),
        ("out=$(pytest)", "filtered"),
        ("pytest || true", ""),
        ("! pytest", ""),
        ("test -f a || exit 1; pytest", "owns_pass"),
        ("nohup pytest > /tmp/log &", "detached"),
        ("git stash && pytest; git stash pop", "edits_after"),
        ("pytest && ruff format .", "owns_pass edits_after"),
        ("python tests/test_a.py", "owns_failure"),
        ("\ufeffcd .\r\n\tpytest\r\n\r\n", "owns_pass owns_failure"),
    ],
)
def test_status_and_output(text: str, facts: str) -> None:
    names = ("owns_pass", "owns_failure", "filtered", "detached", "edits_after")
    assert [name for name in names if getattr(one(text), name)] == facts.split()


def test_the_claims_on_status_hold_in_a_real_shell() -> None:
    rng = random.Random(7)
    for _ in range(150):
        words = [*rng.choices(["true", "false", "echo", "cat", "exit 0", "exit 1"], k=2), "pytest"]
        rng.shuffle(words)
        joins = rng.choices([" && ", " || ", "; ", " | "], k=2)
        form = rng.choice(["{}{}{}{}{}", "({}{}{}){}{}", "{}{}{{ {}{}{}; }}"])
        text = rng.choice(["", "set -o pipefail; ", "set -e; "]) + form.format(
            words[0], joins[0], words[1], joins[1], words[2]
        )
        run, code = one(text), rng.choice([0, 1])
        script = f"trap '' PIPE; pytest() {{ return {code}; }}; exec 2>&-; {text}"
        status = subprocess.run(["bash", "-c", script], input=b"", capture_output=True).returncode
        assert not (run.owns_pass and status == 0 and code), text
        assert not (run.owns_failure and status and not code and "echo |" not in text), text
        assert not (runs.checks_nothing(text) and status), text


@pytest.mark.parametrize(
    ("text", "command", "cwd"),
    [
        ("cd a && A=1 uv run pytest -k 'x y' 2>&1 | tail", "A=1 uv run pytest -k 'x y'", "/a"),
        ("make -C a test", "make test", "/a"),
        ("npm --prefix=a test", "npm test", "/a"),
        ("go -C a test ./...", "go test ./...", "/a"),
        ("uv run --directory a pytest", "uv run pytest", "/a"),
        (f"pytest {ROOT}2/test_a.py", f"pytest {ROOT}2/test_a.py", "2"),
    ],
)
def test_the_command_repeats_the_run_in_its_folder(text: str, command: str, cwd: str) -> None:
    assert (one(text).command, one(text).cwd) == (command, ROOT + cwd)


def test_a_chain_has_a_run_for_each_check() -> None:
    found = runs.find("mise run fmt && mise run fmt:check && mypy && go test ./... | tail", ROOT)
    assert [(run.kind, run.edits_after) for run in found] == [
        ("lint", False),
        ("type", False),
        ("test", False),
    ]


@pytest.mark.parametrize(
    "text",
    cases("""
        ls -la | wc -l  git -C a status && git diff  sed -n '1,20p' a  gh pr view 3  rtk git log
        find . -name a | xargs grep b 2>/dev/null  git diff > /tmp/a.diff  awk '$1 > 2' a
    """),
)
def test_a_call_that_only_reads(text: str) -> None:
    assert runs.only_reads(text, ROOT)


@pytest.mark.parametrize(
    "text",
    cases("""
        echo a > b  sed -Ei s/a/b/ c  sed -n 'w out' a  find . -delete  find . -exec rm {} +
        ls | xargs rm  git stash  git diff --output=a  gh pr checkout 3  sort -o a b  ./ls  python a
        cat $(touch a)  ls | tee a  awk '{print > "a"}' b  pdm run test  echo a > $OUT  ls 'a
    """),
)
def test_a_call_that_can_write(text: str) -> None:
    assert not runs.only_reads(text, ROOT)


def test_a_worktree_in_a_temporary_folder_is_no_scratch() -> None:
    assert not runs.only_reads("echo a > ../b", "/tmp/app/src")
    assert runs.only_reads("echo a > /tmp/b", "/tmp/app/src")


@pytest.mark.parametrize(
    "text", cases("true  :  echo ok  pytest || true  pytest; exit 0  sh -c 'pytest; echo done'")
)
def test_a_command_that_checks_nothing(text: str) -> None:
    assert runs.checks_nothing(text)


@pytest.mark.parametrize(
    "text",
    cases("""
        false  exit 3  pytest | tail  pytest && echo ok  set -e; pytest; echo ok  [[ -f a ]]  ! true
        pytest || exit 1; echo ok  bash -ec 'pytest; echo ok'  pytest; exit $?  true; pytest
    """),
)
def test_a_command_that_can_fail(text: str) -> None:
    assert not runs.checks_nothing(text)


def test_no_text_raises() -> None:
    rng = random.Random(3)
    pieces = [
        *" ".join(runners.RUNNERS).split(),
        *["-C", "--", "-", "--cov", "-j", ":::", "=", "''", "$A", ".", "/", "run"],
    ]
    pieces += [
        *[
            "|",
            "&&",
            ";",
            "&",
            "(",
            ")",
            "$(",
            "{",
            "}",
            ">",
            "<<",
            "time",
            "rtk",
            "xargs",
            "env",
            "f()",
            "f",
            "eval",
        ]
    ] * 5
    for _ in range(3000):
        text = " ".join(rng.choices(pieces, k=rng.randint(1, 7)))
        found = runs.find(text, rng.choice([ROOT, None]), [rng.choice([text, "./go.sh"])])
        assert all(run.command and run.kind for run in found), text
        runs.only_reads(text, ROOT)
        runs.checks_nothing(text)
    assert runs.find("pytest;" * 5000, ROOT) == []
