"""A decision finds its code again after git has rewritten, merged or renamed it."""

import json
import sys

import pytest

CODE = "".join(f"RATE_{n} = {n}\n" for n in range(20))
_ASK = """
import json, sys
from builder_core.system import repository
from builder_core.why import finding, index
repo, path = repository.find("."), sys.argv[1]
found = finding.in_force(repo, path)
assert not found or path in index.paths(repo) or path == "src"
print(json.dumps({d.what: {**d._asdict(), **d.links[0]._asdict()} for d in found}))
"""


def about(machine, path):
    result = machine.run(sys.executable, "-c", _ASK, path)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def decide(machine, *words, text="Cents", **options):
    return machine.json("decide", text, "--why", "Floats round badly", *words, **options)


def commit(machine, *words):
    machine.git("add", "-A")
    machine.git("commit", "-qm", "feat: more", *words)
    return machine.git("rev-parse", "HEAD")


def move_main(machine):
    machine.git("switch", "-q", "main")
    machine.write("other.py", "OTHER = 1\n")
    commit(machine)


def amend(machine):
    machine.write("price.py", CODE + "MORE = 1\n")
    return commit(machine, "--amend"), "price.py"


def rebase(machine):
    move_main(machine)
    machine.git("rebase", "-q", "main", "prices")
    return machine.git("rev-parse", "HEAD"), "price.py"


def squash(machine):
    move_main(machine)
    machine.git("merge", "-q", "--squash", "prices")
    machine.git("branch", "-qD", "prices")
    return commit(machine), "price.py"


def squash_then_rename(machine):
    carrier, _ = squash(machine)
    machine.git("mv", "price.py", "cost é.py")
    machine.write("cost é.py", CODE + "MORE = 1\n")
    commit(machine)
    return carrier, "cost é.py"


def rename_then_squash(machine):
    machine.git("mv", "price.py", "cost.py")
    commit(machine)
    return squash(machine)[0], "cost.py"


def staged_rename(machine):
    machine.git("mv", "price.py", "cost.py")
    machine.write("cost.py", CODE + "MORE = 1\n")
    return machine.git("rev-parse", "HEAD"), "cost.py"


@pytest.mark.parametrize("order", ["named", "edit first", "decide first", "commit first"])
@pytest.mark.parametrize(
    "rewrite", [amend, rebase, squash, squash_then_rename, rename_then_squash, staged_rename]
)
def test_a_link_survives(machine, order, rewrite):
    machine.git("switch", "-qc", "prices")
    if order == "decide first":
        decide(machine)
    machine.write("price.py", CODE)
    if order in ("named", "edit first"):
        decide(machine, *(["--about", "price.py"] if order == "named" else []))
    commit(machine)
    if order == "commit first":
        decide(machine)
    carrier, path = rewrite(machine)
    machine.hook("stop")
    found = about(machine, path)["Cents"]
    assert (found["commit"], found["inferred"]) == (carrier, order != "named")
    assert about(machine, "other.py") == {}
    assert [call["text"] for call in machine.json("decisions", path)] == ["Cents"]


def test_a_line_is_found_by_its_text(machine):
    machine.write("src/price.py", CODE)
    decide(machine, "--about", "price.py:3", cwd=machine.repo / "src")
    machine.write("src/price.py", "\ufeff# new\r\n\r\n" + CODE.replace("\n", "\r\n"))
    assert about(machine, "src/price.py")["Cents"]["line"] == 5
    machine.write("src/price.py", CODE.replace("RATE_2 ", "FEE "))
    assert about(machine, "src/price.py")["Cents"]["line"] is None
    assert list(about(machine, "src")) == ["Cents"]


def test_a_folder_holds_its_files_and_a_copy_is_another_file(machine):
    machine.write("src/price.py", CODE)
    decide(machine, "--about", "src/", text="Folder")
    decide(machine, "--about", "src/price.py")
    commit(machine)
    machine.write("src2/copy.py", CODE)
    commit(machine)
    assert list(about(machine, "src/price.py")) == ["Cents", "Folder"]
    assert about(machine, "src2/copy.py") == {}


def test_later_work_is_not_linked(machine):
    decide(machine)
    machine.git("switch", "-qc", "prices")
    machine.write("price.py", CODE)
    machine.hook("stop")
    assert about(machine, "price.py")["Cents"]["commit"] == ""
    commit(machine)
    machine.hook("stop")
    machine.write("tax.py", "TAX = 1\n")
    commit(machine)
    machine.hook("stop")
    assert about(machine, "tax.py") == {}


def test_the_session_and_the_goal_are_kept(machine):
    machine.builder("goal", "--for", "Owners", "--outcome", "Exact totals")
    env = {"BUILDER_HARNESS": "claude", "CLAUDE_CODE_SESSION_ID": "s7"}
    decide(machine, "--about", "price.py", env=env)
    found = about(machine, "price.py")["Cents"]
    assert (found["harness"], found["session"], found["goal"]) == ("claude", "s7", "Exact totals")


def test_a_clone_can_search_and_supersede_a_shared_decision(machine):
    machine.write("builder.json", '{"decisions": "docs/decisions"}')
    machine.write("price.py", CODE)
    first = decide(machine, "--about", "price.py")
    assert len(machine.json("decisions", "--all")) == 1
    machine.ledger.unlink()
    assert machine.json("decisions", "PRICE")[0]["file"] == first["file"]
    decide(machine, "--supersedes", first["id"], text="Decimals")
    assert list(about(machine, "price.py")) == ["Decimals"]


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("../x.py", "no path in this repository"),
        (".git/config", "no path in this repository"),
        ("", "no path in this repository"),
        ("gone.py:2", "does not exist"),
        ("price.py:0", "has 20 lines"),
        ("price.py:21", "has 20 lines"),
        ("logo.png:1", "no lines of text"),
    ],
)
def test_a_wrong_place_records_nothing(machine, place, cause):
    machine.write("price.py", CODE)
    machine.write("logo.png", b"\x89PNG\0\n")
    assert cause in machine.builder("decide", "a", "--why", "b", "--about", place, code=2).stderr
    assert not machine.ledger.exists()
