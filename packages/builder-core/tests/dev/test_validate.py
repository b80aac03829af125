"""`builder dev validate`: each check passes good input and names the place of bad input."""

import json
import os
import shutil
import sys

import pytest

from support.machine import ROOT, Machine

SKILL = "skills/builder/SKILL.md"
HEAD = "---\nname: builder\ndescription: Use when you build.\n---\n"
MAPPING = (
    "- Read a file: `Read`.\n- Ask the person: `AskUser` or `ask_user`. `/plan`, `question`.\n"
)
WORD = "zorblat"

#: The real command, with a route whose parser has subcommands, and a route with no module.
WITH_SUBCOMMANDS = """
import sys, types
from builder_core import cli
from builder_core.commands import routes

def configure(parser):
    actions = parser.add_subparsers(required=True, dest="action")
    add = actions.add_parser("add")
    add.add_argument("verdict", choices=["yes", "later"])
    add.add_argument("--why", required=True)
    actions.add_parser("try").add_argument("line", nargs="+")

sys.modules["builder_core.sample"] = types.SimpleNamespace(configure=configure, __spec__=None)
routes.ROUTES["sample"] = routes.Route("sample", "", "")
routes.ROUTES["unwritten"] = routes.Route("unwritten", "", "")
sys.exit(cli.main())
"""


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("generated"))
    (machine.repo / "packages/builder-core").mkdir(parents=True)
    machine.tooling("dev", "generate")
    return machine.repo


@pytest.fixture
def checkout(machine, generated):
    """The smallest checkout that passes. The command reference would make each run slow."""
    left_out = shutil.ignore_patterns(".git", "commands.md")
    shutil.copytree(generated, machine.repo, ignore=left_out, dirs_exist_ok=True)
    package = json.loads((machine.repo / "package.json").read_bytes())
    for entry in (package["main"], *package["exports"].values(), *package["pi"]["extensions"]):
        machine.write(entry, "")
    machine.write("packages/a/src/a/mapping.md", MAPPING + "- Wait: sleep.\n")
    machine.write("packages/b/src/b/mapping.md", MAPPING)
    machine.write(SKILL, HEAD)
    return machine


def validate(machine, *words, code=0, **options):
    return machine.tooling("dev", "validate", *words, code=code, **options)


def findings(machine, *words, **options):
    return json.loads(validate(machine, "--json", *words, code=1, **options).stdout)["findings"]


def places(machine, *words, **options):
    return [finding["place"] for finding in findings(machine, *words, **options)]


def write_cases(machine, name, good, bad, head=""):
    """Write one paragraph for each case, and give the place of each bad one."""
    machine.write(name, head + "\n\n".join([*good, *bad]) + "\n")
    first = (head + "".join(case + "\n\n" for case in good)).count("\n") + 1
    return [f"{name}:{first + 2 * index}" for index in range(len(bad))]


def commit(machine, message):
    machine.git("commit", "-q", "--allow-empty", "-m", message)
    return f"commit {machine.git('rev-parse', 'HEAD')[:12]}"


def deny(machine, text=WORD):
    return ["--deny-list", machine.write(machine.home / "list.txt", text)]


def test_a_good_checkout_says_only_that_the_scrub_did_not_run(checkout):
    (line,) = validate(checkout).stdout.splitlines()
    assert line.startswith("The scrub did not run")
    assert "has no entry" in validate(checkout, *deny(checkout, "# none yet\n")).stdout
    assert validate(checkout, *deny(checkout)).stdout == ""


def test_a_finding_gives_its_place_and_its_fix(checkout):
    checkout.write("README.md", "\n[a](gone.md)")
    assert validate(checkout, *deny(checkout), code=1).stdout.splitlines() == [
        "README.md:2: The link `gone.md` leads to no file in the repository.",
        "  fix: Correct the path, or add the file.",
    ]


def test_skill_shape(checkout):
    good = "name: {0}\ndescription: Use it.\n"
    cases = {
        "Upper": (good, 2, "`name`"),
        "two--hyphens": (good, 2, "`name`"),
        "n" * 65: (good, 2, "at most 64"),
        "other": ("name: x\ndescription: d\n", 2, "differs from the folder"),
        "silent": ("name: {0}\n", 1, "`description`"),
        "wordy": ("name: {0}\ndescription: " + "d" * 1025 + "\n", 3, "at most 1024"),
        "hint": (good + "argument-hint: x\n", 4, "`argument-hint`"),
        "number": (good + "metadata:\n  version: 1.0\n", 4, "`metadata`"),
        "twice": (good + "description: d\n", 4, "twice"),
        "colon": ("name: {0}\ndescription: Use when: always\n", 3, "YAML"),
        "empty": ("", 1, "no frontmatter"),
    }
    for name, (fields, _, _) in cases.items():
        checkout.write(f"skills/{name}/SKILL.md", f"---\n{fields.format(name)}---\n")
    checkout.write("skills/lower/skill.md", HEAD)
    found = {finding["place"]: finding["cause"] for finding in findings(checkout)}
    for name, (_, line, cause) in cases.items():
        assert cause in found.pop(f"skills/{name}/SKILL.md:{line}")
    assert found == {"skills/lower/SKILL.md": "The file is missing."}


@pytest.mark.skipif(sys.version_info < (3, 11), reason="the validator needs Python 3.11")
@pytest.mark.parametrize("skill", sorted(path.name for path in ROOT.glob("skills/*/")))
def test_the_validator_of_the_standard_accepts_each_skill(machine, skill):
    program = os.path.join(os.path.dirname(sys.executable), "agentskills")
    result = machine.run(program, "validate", ROOT / "skills" / skill)
    assert result.returncode == 0, result.stdout + result.stderr


def test_links_and_anchors(checkout):
    checkout.write(
        "docs/a b.md", '# `On` & off\n# Twice\n# Twice\n<a id="own"></a>\n```\n# Code\n```'
    )
    checkout.write(".gitignore", "local.md")
    checkout.write("docs/local.md", "")
    good = [
        "# Top\n[a](#top) [a](../skills/) [a](/package.json) [a](https://example.invalid/x)",
        "[a](a%20b.md#on--off) [a](<a b.md#twice-1>) [a](a%20b.md#own) `[a](gone.md)`",
        "A `span on\ntwo lines`.\n\n[ref]: gone.md",
    ]
    bad = [
        *("[a](gone.md)", "![a](gone.png)", "[a][ref]", '<img src="gone.png">', "[a](#bottom)"),
        *("[a](a%20b.md#code)", "[a](X.md)", "[a](local.md)", "[a](../../home)", "[a](%00)"),
    ]
    expected = write_cases(checkout, "docs/x.md", good, bad)
    assert places(checkout) == expected


def test_commands_in_prose(checkout):
    good = [
        *("builder", "builder dev", "builder hook", "builder COMMAND --help", "builder --version"),
        *("builder install [HARNESS…]", "builder hook stop|prompt", "builder dev bench --rounds N"),
        *("builder hook <event> --harness=NAME", "builder off --help", "builder hook …"),
        *("builder doctor --json | jq . > out", "builder dev validate --range", "builder-core x"),
        *("builder off [--everywhere]", "builder off 2>&1", "load the builder skill"),
    ]
    bad = [
        *("builder nope", "builder dev nope", "builder off --nope", "builder off --every"),
        *("builder hook nope", "builder hook stop|nope", "builder off [--everywhere | --nope]"),
        *("builder dev bench --rounds many", "builder install nope", "builder off extra"),
        *("cd x && A=1 uv run builder nope", "bin/builder nope", 'builder dev validate --title "a'),
        "builder nope --help",
    ]
    spans = ([f"Run `{case}`." for case in cases] for cases in (good, bad))
    expected = write_cases(checkout, "docs/x.md", *spans)
    assert places(checkout) == expected
    assert not checkout.state.exists()


def test_commands_in_blocks_tables_and_each_kind_of_page(checkout):
    checkout.write(
        "README.md",
        "```sh\nbuilder off # don't --nope\nbuilder off \\\n  --nope\nbuilder hook\n```\n"
        "```\n$ builder off\nbuilder is off\n$ builder nope\n```\n"
        "| a |\n|---|\n| `builder hook stop\\|prompt` |\n| `builder nope` |\n\n"
        "`builder\noff` and `builder nope`\n",
    )
    others = [
        "AGENTS.md",
        "packages/a/README.md",
        "packages/a/src/a/soul/a.md",
        "skills/builder/a.md",
    ]
    for name in [*others, "CHANGELOG.md"]:
        checkout.write(name, "`builder nope`")
    expected = [f"README.md:{line}" for line in (3, 5, 10, 15, 18)] + [f"{n}:1" for n in others]
    assert sorted(places(checkout)) == sorted(expected)


def test_commands_with_subcommands(checkout):
    good = ["", "add", "add|try", "ACTION", "add yes|later --why TEXT", "try -- COMMAND…"]
    good += ["try -- pytest -q --help", "try [NAME | -- ls -l] x", 'add VERDICT --why "a | b"']
    bad = ["nope", "add|nope", "add nope --why TEXT", "add yes", "add --nope", "try ls -l"]
    spans = ([f"`builder sample {case}`" for case in cases] for cases in (good, bad))
    expected = write_cases(checkout, "docs/x.md", *spans)
    expected += write_cases(checkout, "docs/y/z.md", [], ["`builder unwritten`"])
    result = checkout.run(sys.executable, "-c", WITH_SUBCOMMANDS, "dev", "validate", "--json")
    assert [f["place"] for f in json.loads(result.stdout)["findings"]] == expected


def test_a_skill_names_no_tool_and_no_slash_command(checkout):
    good = ["Read the file, then ask a question.", "Use and/or, `/tmp`, /etc/hosts and `a_b`."]
    bad = ["Use `Read`.", "Use `Read(x)`.", "Use the question tool.", "Call AskUser."]
    bad += ["Call ask_user.", "Type /plan.", "Type `/compact now`."]
    expected = write_cases(checkout, SKILL, good, bad, HEAD)
    checkout.write("skills/builder/template.txt", "AskUser")
    checkout.write("docs/x.md", "AskUser")
    assert places(checkout) == [*expected, "skills/builder/template.txt:1"]


def test_each_action_has_a_label_in_every_mapping(checkout):
    checkout.write(
        SKILL, HEAD + "**ask the\nPerson** `**a**`\n\n> **For:** you\n\n**Wait**, __fly__"
    )
    wait, fly = findings(checkout)
    assert wait["place"] == f"{SKILL}:10"
    assert wait["cause"] == "The action **Wait** has no label in packages/b/src/b/mapping.md."
    assert "packages/a/" in fly["cause"]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("package.json", '"version": "', '"version": "9', "`version` differs"),
        (".codex-plugin/plugin.json", '"builder"', '"other"', "`name` differs"),
        (".cursor-plugin/marketplace.json", "seasoned", "new", "`plugins.description` differs"),
        (".cursor-plugin/plugin.json", "./skills/", "./gone/", "`./gone/`, which is missing"),
        (".claude-plugin/plugin.json", "./hooks", "hooks", "does not start with `./`"),
        (".agents/plugins/marketplace.json", '"./"', '"./gone"', "which is missing"),
        ("hooks/cursor.json", "sessionStart", "SessionStart", "`hooks.SessionStart`"),
        ("hooks/cursor.json", '"timeout"', '"type": "command", "timeout"', ".0.type`"),
        ("hooks/codex.json", "{", '{"version": 1,', "`version`"),
        ("hooks/claude.json", "bin/builder", "bin/gone", "`bin/gone`, which is missing"),
        ("hooks/claude.json", "hook session-start", "hook start", "invalid choice"),
        ("hooks/claude.json", "{", "", "not JSON"),
    ],
)
def test_manifests(checkout, name, old, new, cause):
    checkout.write(name, (checkout.repo / name).read_text("utf-8").replace(old, new, 1))
    (finding,) = findings(checkout)
    assert finding["place"].startswith(name)
    assert cause in finding["cause"]


def test_a_missing_manifest_and_a_launcher_that_cannot_run(checkout):
    (checkout.repo / "package.json").unlink()
    checkout.write("hooks/codex.json", "[]")
    (checkout.repo / "bin/builder").chmod(0o644)
    found = {finding["place"]: finding["cause"] for finding in findings(checkout)}
    assert "missing" in found["package.json"]
    assert "object" in found["hooks/codex.json"]
    assert "not executable" in found["hooks/cursor.json"]


def test_commit_subjects_in_the_history_or_a_range_and_the_title(checkout):
    subjects = ["Add it", "feat:it", "feat(): it", "feta: it", "fixup! fix: it", "Merge the lists"]
    bad = [commit(checkout, subject) for subject in subjects]
    checkout.git("checkout", "-q", "-b", "side")
    commit(checkout, "feat(a/b)!: it\n\nA body.")
    checkout.git("checkout", "-q", "main")
    checkout.git("merge", "-q", "--no-ff", "--no-edit", "side")
    commit(checkout, 'Revert "Add it"')
    commit(checkout, "Merge 0123abc into 4567def")
    assert places(checkout) == bad[::-1]
    validate(checkout, "--range", "HEAD~3..HEAD", "--title", "fix: it")
    for title in ("It", ""):
        assert places(checkout, "--range", "HEAD~3..HEAD", "--title", title) == ["title"]
    for wrong in ("gone..HEAD", "--output=x", ""):
        assert "A..B" in validate(checkout, f"--range={wrong}", code=2).stderr


def test_a_shallow_clone_no_commits_and_no_repository(checkout):
    checkout.git("add", ".")
    commit(checkout, "Too old to see")
    commit(checkout, "fix: it")
    shallow = checkout.root / "shallow"
    checkout.git("clone", "-q", "--depth=1", checkout.repo.as_uri(), shallow)
    (shallow / "packages/builder-core").mkdir()
    validate(checkout, cwd=shallow / "skills")
    shutil.rmtree(checkout.repo / ".git")
    assert "git init" in validate(checkout, code=2).stderr
    checkout.git("init", "-q")
    validate(checkout)


def test_the_scrub_finds_whole_words_and_phrases(checkout):
    good = ["zorblats and rezorblat", "night", "c and owl", "# a comment"]
    bad = ["ZORBLAT.", "a_zorblat_b", "Night \t Owl", "c++", "cafe\u0301", "去北京了", "night\nowl"]
    expected = write_cases(checkout, "ü.txt", good, bad)
    listed = deny(checkout, f"# a comment\n{WORD} # why\nnight owl\nC++\ncafé\n北京\n")
    assert places(checkout, *listed) == expected


def test_no_output_holds_a_listed_word(checkout):
    checkout.write(f"docs/{WORD}.md", f"[a]({WORD}.txt) `builder {WORD.upper()}`")
    checkout.write("data.bin", b"\xff\0" + WORD.encode())
    (checkout.repo / "link").symlink_to(f"/{WORD}/gone")
    made = commit(checkout, f"{WORD}: it\n\nFor {WORD}.")
    words = [*deny(checkout), "--title", f"fix: {WORD}"]
    scrubbed = [f["place"] for f in findings(checkout, *words) if f["check"] == "scrub"]
    assert scrubbed == ["data.bin:1", "docs/***.md", "docs/***.md:1", "link:1", made, made, "title"]
    for more, code in (([], 1), (["--json"], 1), (["--range", f"{WORD}..HEAD"], 2)):
        result = validate(checkout, *words, *more, code=code)
        assert WORD not in (result.stdout + result.stderr).lower()


def test_where_the_deny_list_comes_from(checkout):
    checkout.write("a.txt", "first1\nsecond2\nthird3")
    checkout.write(checkout.state / "deny-list.txt", "first1")
    env = {"BUILDER_DENY_LIST": checkout.write(checkout.home / "env.txt", "second2")}
    assert places(checkout) == ["a.txt:1"]
    assert places(checkout, env=env) == ["a.txt:2"]
    assert places(checkout, *deny(checkout, "third3"), env=env) == ["a.txt:3"]


def test_a_deny_list_that_cannot_be_used_is_an_error(checkout):
    (checkout.home / "link").symlink_to(checkout.write("list.txt", WORD))
    for path, cause in (
        ("list.txt", "inside the repository"),
        (checkout.home / "link", "inside the repository"),
        (checkout.home / "gone", "cannot be read"),
        (checkout.home, "cannot be read"),
        (checkout.write(checkout.home / "wide", WORD.encode("utf-16")), "not UTF-8"),
        (checkout.write(checkout.home / "marks", "a\n---"), "Line 2"),
    ):
        assert cause in validate(checkout, "--deny-list", path, code=2).stderr
    validate(checkout, code=2, env={"BUILDER_DENY_LIST": checkout.home / "gone"})


def test_files_as_people_save_them_give_the_same_result(checkout):
    checkout.write(SKILL, HEAD + f"**Read a file**, **fly**\n\n[a](gone) `builder\tnope` {WORD}\n")
    plain = findings(checkout, *deny(checkout))
    assert len(plain) == 4
    for name in (SKILL, "packages/a/src/a/mapping.md", "hooks/cursor.json"):
        text = (checkout.repo / name).read_text("utf-8")
        checkout.write(name, "\ufeff" + text.replace("\n", " \r\n") + "\r\n")
    assert findings(checkout, *deny(checkout, f"\ufeff\r\n\t{WORD.upper()} \r\n\r\n")) == plain
