"""The programs that check a project. A new one is an entry here, and its name in `might_run`."""

from __future__ import annotations

from typing import NamedTuple

TEST, LINT, TYPE, BUILD = "test", "lint", "type", "build"
#: The operands are tasks, and their names give the kind.
TASKS = "tasks"


class Runner(NamedTuple):
    """Each list of options is one string. An option that ends with = takes a value."""

    kind: str
    #: The options that leave the set of checks as it is.
    neutral: str = ""
    #: The options that choose a part.
    selects: str = ""
    #: The options with which it checks nothing, or never ends.
    inert: str = ""
    #: The options that name the folder to run in.
    folder: str = ""
    #: The other options that take a value.
    other: str = ""
    #: The options that add to what it checks.
    widens: str = ""
    #: It is a check only with one of these options.
    needs: str = ""
    #: dash: a long option can have one dash.
    #: names: the operands are not paths.
    #: one: only the first operand is a task, and the others go to that task.
    #: packages: the operands are Go packages.
    #: scripts: it runs the scripts of package.json, as the others with this trait do.
    traits: str = ""


#: These hold for each runner that gives the option no other meaning.
COMMON = Runner(
    "",
    neutral="-v -q --verbose --quiet --silent --color --colors --no-color --no-colors --no-ansi "
    "--reporter= --no-progress --no-coverage --no-cache --bail --fail-fast --ci "
    "--no-fail-fast --timeout= --jobs= --offline --locked --frozen --no-watch",
    selects="--filter= --grep= --shard= --exclude= --changed",
    widens="--coverage --strict",
    inert="-h --help --version --list --dry-run --watch --watchAll",
)
#: With these it rewrites files.
FIXES = ("--fix", "--write", "--apply", "--autocorrect", "--update", "--updateSnapshot")

_PYTEST = Runner(
    TEST,
    "-x -s -l -r= -n= -p= --tb= --color= --maxfail= --durations= --no-header --no-summary --ff "
    "--disable-warnings --exitfirst --capture= --showlocals --cov-report= --no-cov --dist= "
    "--junitxml= --junit-xml= --numprocesses= --basetemp= --log-cli-level= "
    "--cache-clear --failed-first --full-trace --show-capture=",
    "-k= -m= --lf --last-failed --sw --stepwise --deselect= --ignore= --ignore-glob= --testmon",
    "-V --co --collect-only --collectonly --fixtures --markers --setup-plan --setup-only",
    other="-c= -o= -W= --rootdir= --import-mode= --cov-fail-under=",
    widens="--cov= --strict-markers",
)
_UNITTEST = Runner(
    TEST, "-b -f -c --buffer --failfast --locals", "-k= -p= --pattern=", other="-s= -t="
)
_DJANGO = Runner(TEST, "-v= --verbosity= --keepdb --noinput --failfast --parallel", "-k= --tag=")
_JEST = Runner(
    TEST,
    "-i --runInBand --maxWorkers= --forceExit --detectOpenHandles --passWithNoTests --run "
    "--testTimeout= --reporters= --no-file-parallelism --json",
    "-t= -o --testNamePattern= --testPathPattern= --testPathPatterns= --onlyChanged --project= "
    "--findRelatedTests --selectProjects= --testPathIgnorePatterns= --onlyFailures --dir=",
    "-v --listTests --showConfig --clearCache --init --ui",
    other="-c= --config=",
)
_NODE = Runner(
    TEST,
    "--test-reporter= --test-concurrency= --test-timeout= --experimental-test-coverage "
    "--no-warnings",
    "--test-name-pattern= --test-skip-pattern= --test-only --test-shard=",
    other="--import= --loader= --require= -r=",
    needs="--test",
)
_GO_TEST = Runner(
    TEST,
    "-count= -timeout= -cover -coverprofile= -covermode= -coverpkg= -json -p= -parallel= "
    "-failfast -shuffle= -fullpath -buildvcs -mod= -benchmem --format= -f= --junitfile=",
    "-run= -skip= -short -bench= -fuzz=",
    "-list= -c -n",
    other="-tags= -ldflags= -gcflags= -o= -benchtime= -fuzztime=",
    folder="-C=",
    widens="-race",
    traits="dash packages",
)
_GO_BUILD = _GO_TEST._replace(kind=BUILD, neutral="-o= -buildvcs -mod= -p=")
_CARGO = Runner(
    TEST,
    "-j= --color= --nocapture --no-capture --show-output --test-threads= --message-format= "
    "--status-level=",
    "-p= -E= --package= --lib --bins --bin= --test= --tests --doc --example= --skip= --ignored",
    "--no-run",
    other="-F= -D= -W= -A= --features= --target= --profile= --manifest-path=",
    widens="--workspace --all --include-ignored",
    traits="names",
)
_PHPUNIT = Runner(
    TEST,
    "--testdox --stop-on-failure --coverage-text --parallel",
    "--testsuite= --group= --exclude-group=",
    "--list-tests --list-suites --list-groups",
    other="-c= --configuration=",
)
_MAVEN = Runner(
    TASKS,
    "-B -e -o -U -X -T= -ntp -fae --batch-mode --no-transfer-progress -Dstyle.color",
    "-pl= --projects= -rf= -Dtest -Dit.test -Dgroups",
    "-v -version",
    other="-f= -P= -s=",
    traits="dash",
)
_GRADLE = Runner(
    TASKS,
    "-i --info --stacktrace --console= --no-daemon --continue --rerun-tasks --rerun --parallel",
    "--tests= -x= --exclude-task=",
    "-m -t --continuous --test-dry-run",
    "-p= --project-dir=",
    traits="dash",
)
_DOTNET = Runner(
    TEST,
    "-v= --verbosity= -l= --logger= --nologo --no-restore --collect=",
    inert="-t --list-tests",
    other="-c= --configuration= -f= --framework=",
    traits="dash",
)
_SWIFT = Runner(TEST, "--parallel", "--skip=", "-l --list-tests", "--package-path=", "-c=")
_SCRIPTS = Runner(
    TASKS,
    "-s --loglevel= --if-present --run --runInBand --maxWorkers= --forceExit --stream",
    "-t= -k= -g= -w= -F= --workspace= --testNamePattern= --testPathPattern= --project=",
    "--listTests --collect-only --ui",
    "-C= --prefix= --dir= --cwd=",
    traits="dash one scripts",
)
_MAKE = Runner(
    TASKS,
    "-s -k -B -j --no-print-directory --keep-going --always-make",
    inert="-n -q -t -p -v --just-print --question --touch",
    folder="-C= --directory=",
    other="-f= --file=",
)
_TASK = Runner(TASKS, "-f --force", "-k= -t= -run=", "-n -l --dry --summary", traits="dash one")
_MONOREPO = Runner(
    TASKS,
    "--force --continue --concurrency= --output-logs= --output-style= --skip-nx-cache --parallel",
    "-F= -p= --projects= --affected",
    "--dry --graph",
    "--cwd=",
)
_LINTER = Runner(
    LINT,
    "--output-format= --format= --cache --statistics --show-fixes",
    "--select= --ignore= --rule= --only=",
    "--show-files --show-settings --print-config --exit-zero --init",
    other="-c= --config= --ext= --max-warnings=",
)
_FORMATTER = Runner(LINT, "--diff", other="--config=", needs="--check --check-only")
_TYPES = Runner(
    TYPE,
    "--pretty --no-error-summary --show-error-codes --no-incremental --cache-dir= --noEmit",
    inert="-w -V -version --init --showConfig --listFilesOnly",
    other="-p= --project= --config-file= --python-version=",
    traits="dash",
)

#: The key is the program and its subcommands. The longest key that fits is the one that counts.
RUNNERS = {
    "pytest": _PYTEST,
    "unittest": _UNITTEST,
    "nose2": _UNITTEST,
    "manage.py test": _DJANGO,
    "django test": _DJANGO,
    "tox": Runner(TEST, "-p -r --recreate", "-e= -f= -m= -k=", "-l -a --notest", traits="names"),
    "nox": Runner(TEST, "-r -R", "-s= -e= -k= -t= --session=", "-l", traits="names"),
    "hatch test": _PYTEST,
    "jest": _JEST,
    "vitest": _JEST,
    "react-scripts test": _JEST,
    "ng test": Runner(TEST, "--browsers=", "--include="),
    "mocha": Runner(TEST, "-R= -b --exit", "-g= -f= --fgrep=", "-w", other="-r= --require="),
    "ava": Runner(TEST, "--serial --tap", "-m= --match=", "-w"),
    "bun test": _JEST,
    "deno test": Runner(TEST, "-A --allow-all --parallel", inert="--no-run"),
    "node": _NODE,
    "tsx": _NODE,
    "playwright test": Runner(
        TEST, "-x -j= --workers= --headed --trace=", "-g= --project= --last-failed", "--ui --debug"
    ),
    "cypress run": Runner(TEST, "--headless --headed", "-s= --spec=", other="--browser="),
    "go test": _GO_TEST,
    "gotestsum": _GO_TEST,
    "ginkgo": Runner(TEST, "-p -r --race", "--focus= --skip= --label-filter=", traits="dash"),
    "cargo test": _CARGO,
    "cargo nextest run": _CARGO,
    "rspec": Runner(
        TEST, "-f= -b --format= --order= --seed=", "-e= -t= --example= --tag= --only-failures"
    ),
    "rails test": Runner(TEST, "-b -f", "-n= --name="),
    "phpunit": _PHPUNIT,
    "pest": _PHPUNIT,
    "paratest": _PHPUNIT,
    "artisan test": _PHPUNIT,
    "dotnet test": _DOTNET,
    "swift test": _SWIFT,
    "ctest": Runner(
        TEST,
        "-V -VV -Q -j= --parallel= --output-on-failure --progress",
        "-R= -E= -L= -LE= -I= --rerun-failed --tests-regex=",
        "-N --show-only",
        "--test-dir=",
        "-C= --preset=",
        traits="dash",
    ),
    "mix test": Runner(TEST, "--trace --cover --seed= --max-failures=", "--only= --failed --stale"),
    "bats": Runner(TEST, "-t -p --tap", "-f=", "-c --count"),
    "bazel test": Runner(TEST, "--test_output=", "--test_filter=", traits="names"),
    "dart test": Runner(TEST, "-r=", "-n= -N= --name= --plain-name="),
    "flutter test": Runner(TEST, "-r=", "--name= --plain-name="),
    "zig build test": Runner(TEST, "--summary=", "-Dtest-filter", traits="dash"),
    # Linters
    "ruff check": _LINTER,
    "ruff format": _FORMATTER,
    "black": _FORMATTER,
    "isort": _FORMATTER,
    "prettier": _FORMATTER,
    "cargo fmt": _FORMATTER,
    "flake8": _LINTER,
    "pylint": _LINTER,
    "lint-imports": _LINTER,
    "eslint": _LINTER,
    "oxlint": _LINTER,
    "stylelint": _LINTER,
    "biome check": _LINTER,
    "biome lint": _LINTER,
    "biome ci": _LINTER,
    "deno lint": _LINTER,
    "next lint": _LINTER,
    "go vet": _GO_BUILD._replace(kind=LINT),
    "staticcheck": Runner(LINT, traits="dash packages"),
    "golangci-lint run": Runner(
        LINT, selects="--new --new-from-rev= --enable-only=", other="-c= --config= --build-tags="
    ),
    "cargo clippy": _CARGO._replace(kind=LINT),
    "rubocop": _LINTER,
    "standardrb": _LINTER,
    "phpcs": _LINTER,
    "swiftlint": _LINTER,
    "ktlint": _LINTER,
    "mix credo": _LINTER,
    "dart analyze": _LINTER,
    "flutter analyze": _LINTER,
    "shellcheck": Runner(LINT, "-f=", other="-e= -s= -S="),
    "actionlint": _LINTER,
    "pre-commit run": Runner(LINT, "--show-diff-on-failure", "--files=", traits="names"),
    # Type checkers
    "mypy": _TYPES,
    "pyright": _TYPES,
    "basedpyright": _TYPES,
    "ty check": _TYPES,
    "pyrefly check": _TYPES,
    "tsc": _TYPES,
    "tsgo": _TYPES,
    "vue-tsc": _TYPES,
    "svelte-check": _TYPES,
    "deno check": _TYPES,
    "cargo check": _CARGO._replace(kind=TYPE),
    "phpstan": _TYPES,
    "psalm": _TYPES,
    "mix dialyzer": _TYPES,
    # Builds
    "go build": _GO_BUILD,
    "cargo build": _CARGO._replace(kind=BUILD),
    "dotnet build": _DOTNET._replace(kind=BUILD),
    "swift build": _SWIFT._replace(kind=BUILD),
    "mix compile": Runner(BUILD),
    "bazel build": Runner(BUILD, traits="names"),
    "zig build": Runner(BUILD, traits="dash names"),
    "next build": Runner(BUILD),
    "vite build": Runner(BUILD),
    "cmake": Runner(BUILD, "-j= --parallel=", "-t= --target=", needs="--build", traits="names"),
    # Task runners
    "npm": _SCRIPTS,
    "pnpm": _SCRIPTS._replace(selects=_SCRIPTS.selects.replace(" -w=", "")),
    "yarn": _SCRIPTS,
    "bun": _SCRIPTS,
    "make": _MAKE,
    "ninja": _MAKE,
    "mvn": _MAVEN,
    "gradle": _GRADLE,
    "sbt": Runner(TASKS, traits="dash"),
    "xcodebuild": Runner(
        TASKS, "-quiet", other="-scheme= -project= -workspace= -destination=", traits="dash"
    ),
    "just": _TASK._replace(other="-f= --justfile=", neutral="", folder="-d= --working-directory="),
    "mise": _TASK._replace(folder="-C= --cd="),
    "task": _TASK._replace(folder="-d= --dir=", traits="dash"),
    "rake": _TASK._replace(inert="-n -T --tasks", traits="dash"),
    "deno task": _TASK,
    "composer": _TASK,
    "poe": _TASK,
    "turbo": _MONOREPO,
    "nx": _MONOREPO._replace(other="-t= --target= --targets=", traits="one"),
}

#: A script of the project, such as scripts/test.sh. Its name gives the kind.
SCRIPT = Runner("", selects="-k= -t= -run=", traits="dash names")

#: Other names of a program.
ALIASES = {
    "py.test": "pytest",
    "gmake": "make",
    "mvnw": "mvn",
    "gradlew": "gradle",
    "django-admin": "django",
}
#: A subcommand that changes nothing, such as the `run` of `npm run test`.
FILLERS = {
    "unittest": ("discover",),
    "tox": ("run", "r", "run-parallel", "p"),
    "vitest": ("run",),
    "phpstan": ("analyse", "analyze"),
    "swiftlint": ("lint",),
    "mise": ("run", "r"),
    "turbo": ("run",),
    "nx": ("run", "run-many"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "composer"), ("run", "run-script")),
}
#: A subcommand that checks nothing, or never ends.
IDLE = {
    "vitest": ("list", "watch", "dev", "init", "bench"),
    "tox": ("list", "l", "config", "c", "devenv", "exec"),
    "swift test": ("list",),
    "ginkgo": ("bootstrap", "generate", "version", "watch", "build"),
}
#: A task whose name does not give its kind. None is a subcommand that is no task.
KNOWN_TASKS: dict[str, dict[str, str | None]] = {
    "make": {"": BUILD, "all": BUILD},
    "ninja": {"": BUILD, "all": BUILD},
    "mvn": {"package": TEST, "install": TEST, "validate": None, "test-compile": BUILD},
    "gradle": {"build": TEST, "assemble": BUILD, "testClasses": BUILD},
    "composer": {"validate": None},
}
#: The tasks that a task runs first.
IMPLIED = {
    "mvn": {"package": ("test",), "verify": ("test", "package"), "install": ("test", "verify")},
    "gradle": {"check": ("test",), "build": ("test", "check", "assemble")},
}
#: Wrappers of the shell reader that also run the project's tasks.
TASK_WRAPPERS = ("hatch run", "pdm run", "pipenv run", "pixi run", "rye run", "devbox run")
