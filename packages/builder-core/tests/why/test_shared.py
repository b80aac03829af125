"""Decisions that go through git, as files."""

import json

import pytest

from support.machine import commit

FOLDER = "docs/decisions"


@pytest.fixture(autouse=True)
def sharing(machine):
    machine.write("builder.json", json.dumps({"decisions": FOLDER, "checks": {"test": "true"}}))
    machine.write("a.py", "A = 0\n")
    machine.write("b.py", "B = 0\n")
    commit(machine)


def decide(machine, what, *words, **options):
    return machine.builder("decide", what, "--why", f"Reason for {what}", *words, **options)


def in_a_clone(machine, *options):
    """The decisions on a.py and on b.py, for a teammate with an empty home."""
    clone, home = machine.root / "clone", machine.root / "other-home"
    home.mkdir()
    machine.git("clone", "-q", *options, f"file://{machine.repo}", clone)
    return [
        machine.builder("decisions", path, cwd=clone, env={"HOME": home}).stdout
        for path in ("a.py", "b.py")
    ]


def test_a_record_with_no_date_is_not_of_1970(machine):
    machine.write(f"{FOLDER}/1.md", "# Cents\n")
    assert machine.json("decisions", "cents")[0]["at"] is None
    for form in ((), ("--adr",), ("--markdown",)):
        assert "no date" in machine.builder("decisions", "cents", *form).stdout


def test_two_branches_merge_and_a_clone_links_code_that_came_after_each_decision(machine):
    for name in "ab":
        machine.git("switch", "-qc", name, "main")
        decide(machine, f"plan {name}")
        commit(machine)
        machine.write(f"{name}.py", "CHANGED = 1\n")
        commit(machine)
    machine.git("switch", "-q", "main")
    for name in "ab":
        machine.git("merge", "-q", "--squash", name)
        commit(machine)
    a, b = in_a_clone(machine)
    assert "Reason for plan a" in a and "plan b" not in a
    assert "Reason for plan b" in b and "plan a" not in b


def test_a_file_that_missed_the_commit_of_its_code_gets_the_links(machine, session):
    agent = session("claude")
    agent.say("Change it.")
    decide(machine, "cents")
    machine.write("a.py", "A = 1\n")
    machine.git("commit", "-qam", "chore: only the code")
    agent.hook("stop", {})
    commit(machine)
    a, b = in_a_clone(machine, "--depth=1")
    assert "Reason for cents" in a and "cents" not in b


def test_a_decision_leaves_the_proof_fresh_and_the_stop_gate_quiet(machine, session):
    agent = session("claude")
    agent.say("Decide it.")
    decide(machine, "first")
    assert not agent.hook("stop", {})
    machine.builder("prove")
    decide(machine, "second")
    machine.builder("prove", "--check")
    commit(machine)
    machine.builder("prove", "--check")
    assert len(list((machine.repo / FOLDER).iterdir())) == 2
    machine.write("a.py", "A = 1\n")
    machine.builder("prove", "--check", code=1)


def test_a_bad_file_is_named_and_hides_no_other(machine):
    good = "---\nabout: a.py\n---\n# Cents\n\nFloats round.\n"
    machine.write(f"{FOLDER}/old/saved.MD", "\ufeff" + good.replace("\n", "\r\n"))
    bad = {
        "merge conflict": f"<<<<<<< HEAD\n{good}=======\n>>>>>>> other\n",
        "no `---` line": "---\nabout: a.py\n# Cents\n",
        "not `key: value`": "---\nabout a.py\n---\n# Cents\n",
        "not a path inside": good.replace("a.py", "../a.py"),
        "not UTF-8": good.encode("utf-16"),
        "no title": "",
        "over 256 KB": good + "x" * 300_000,
    }
    for number, content in enumerate(bad.values()):
        machine.write(f"{FOLDER}/{number}.md", content)
    (machine.repo / FOLDER / "link.md").symlink_to(machine.write(machine.root / "out.md", "# Out"))
    for _ in ("parsed", "cached"):
        result = machine.builder("decisions", "floats")
        assert result.stdout.count("Floats round.") == 1
        assert all(cause in result.stderr for cause in (*bad, 'link.md" is a link'))
    machine.write(f"{FOLDER}/0.md", "# Mended\n\nFloats again.")
    assert "Floats again." in machine.builder("decisions", "floats").stdout


@pytest.mark.parametrize("folder", ["../out", "/ROOT/out", "link/in", ".GIT/x", ".", 7])
def test_no_file_goes_outside_the_worktree(machine, folder):
    (machine.root / "out").mkdir()
    (machine.repo / "link").symlink_to(machine.root / "out")
    settings = json.dumps({"decisions": folder}).replace("/ROOT", str(machine.root))
    machine.write("builder.json", settings)
    said = machine.run(machine.launcher, "decide", "Cents", "--why", "Floats round").stderr
    assert '"decisions" in' in said and "Traceback" not in said
    assert not list(machine.root.rglob("*.decision.md"))


def test_setup_offers_the_folder_after_several_decisions(machine):
    def state():
        return machine.json("signals")["signals"]["shared-decisions"]["state"]

    assert state() == "yes"
    machine.write("builder.json", "{}")
    for number in range(4):
        decide(machine, f"plan {number}")
    assert state() == "unknown"
    decide(machine, "last")
    assert state() == "no"
