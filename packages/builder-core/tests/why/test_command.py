"""`builder why`, with real git."""

import pytest


def commit(machine, message, **files):
    for name, content in files.items():
        machine.write(f"{name}.py", content)
    machine.git("add", "-A")
    machine.git("commit", "-qm", message)
    return machine.git("rev-parse", "HEAD")


def decide(machine, text, about, *words, **options):
    words = ("decide", text, "--why", f"why {text}", "--about", about, *words)
    return machine.json(*words, **options)["id"]


def texts(machine, *words, **options):
    return [call["text"] for call in machine.json("why", *words, **options)["decisions"]]


def test_the_whole_account_outlives_a_squash_merge(machine):
    machine.git("switch", "-qc", "cents")
    machine.builder("goal", "--for", "Owners", "--outcome", "Exact totals")
    machine.write("price.py", "A = 1\n")
    old = decide(machine, "floats", "price.py")
    inside = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "abc-123"}
    decide(machine, "cents", "price.py:1", "--supersedes", old, env=inside)
    machine.builder("prove", "--", "test", "-f", "price.py")
    commit(machine, "feat: draft")
    machine.builder("goal", "--done")
    machine.builder("prove", "--", "false", code=1)  # the next piece of work
    machine.git("switch", "-q", "main")
    machine.git("merge", "--squash", "cents")
    squashed = commit(machine, "feat: cents")
    machine.git("branch", "-D", "cents")
    commit(machine, "feat: later", price="A = 1\nB = 2\n")
    (call,) = machine.json("why", "price.py")["decisions"]
    assert (call["why"], call["goal"], call["session"]) == ("why cents", "Exact totals", "abc-123")
    assert (call["proof"]["command"], call["proof"]["result"]) == ("test -f price.py", "passed")
    assert call["commit"]["id"] == squashed
    said = machine.builder("why", "price.py:1").stdout
    for part in ('"why cents"', '"Exact totals"', "passed", squashed[:8], "sessions show abc-123"):
        assert part in said


def test_a_line_puts_its_own_decision_first_after_it_moves(machine):
    commit(machine, "feat: a", a="one = 1\ntwo = 2\nthree = 3\n")
    for number, name in enumerate(("one", "two", "three"), 1):
        decide(machine, name, f"a.py:{number}")
    machine.write("a.py", "import x\n\none = 1\ntwo = 2\nthree = 3\n")
    assert texts(machine, "a.py:3") == ["one", "two", "three"]
    assert texts(machine, "a.py:4:9", "--limit", "1") == ["two"]
    assert "2 more" in machine.builder("why", "a.py", "--limit", "1").stdout
    assert "Line 1 is not committed" in machine.builder("why", "a.py:1").stdout


def test_with_no_record_it_shows_what_git_knows(machine):
    first = commit(machine, "feat: \x1b[2Jfirst", a="1\r\n2")
    second = commit(machine, "fix: second", a="1\r\n3")
    found = machine.json("why", "a.py:1")
    assert [each["id"] for each in found["commits"]] == [second, first]
    assert (found["line_commit"]["id"], found["decisions"]) == (first, [])
    said = machine.builder("why", "a.py:2").stdout
    assert "No decision is recorded for a.py:2" in said and "\x1b" not in said
    assert f"Line 2 last changed in {second[:8]}" in said
    assert not machine.ledger.exists()


@pytest.mark.parametrize("name", ["a b.py", "é*.py", "a:1", ":(top)x", "-x"])
def test_a_name_is_only_a_name(machine, name):
    machine.write(f"src/{name}", "1\n")
    own = commit(machine, "feat: own")
    machine.write("src/éa.py", "2\n")
    commit(machine, "feat: other")
    found = machine.json("why", f"./{name}:1", cwd=machine.repo / "src")
    assert (found["path"], found["line_commit"]["id"]) == (f"src/{name}", own)
    assert [each["id"] for each in found["commits"]] == [own]


def test_a_path_with_no_lines_still_has_its_reasons(machine):
    commit(machine, "feat: add", gone="1\n", image=b"\0\1")
    for name in ("gone", "image"):
        decide(machine, name, f"{name}.py")
    (machine.repo / "gone.py").unlink()
    (machine.repo / "link").symlink_to(machine.home / ".gitconfig")
    commit(machine, "feat: remove")
    for name, part in (("gone", "not in the working tree"), ("image", "is binary")):
        said = machine.builder("why", f"{name}.py:7").stdout
        assert part in said and f'"why {name}"' in said
    assert "symbolic link" in machine.builder("why", "link:1").stdout
    assert machine.json("why", ".")["kind"] == "folder"


@pytest.mark.parametrize("place", ["a.py:2-3", "a.py:2:7", "a.py:2:", "a.py#L2-L3"])
def test_each_reader_of_a_place_takes_the_same_forms(machine, place):
    machine.write("builder.json", '{"decisions": "adr"}')
    machine.write("adr/1.md", f'---\nabout: ["{place}"]\n---\n# By hand\n')
    commit(machine, "feat: add", a="1\n2\n3\n")
    decide(machine, "typed", place)
    found = machine.json("why", place)
    assert [found["line"], *(call["about"][0]["line"] for call in found["decisions"])] == [2, 2, 2]


def test_a_link_in_the_repository_has_the_decisions_that_name_it(machine):
    commit(machine, "feat: add", a="1\n")
    (machine.repo / "link.py").symlink_to("a.py")
    decide(machine, "one", "link.py:1")
    assert texts(machine, "link.py:1") == ["one"]


def test_a_folder_gives_the_commit_of_each_decision(machine):
    own = {}
    for name in ("src/a", "src/b"):
        machine.write(f"{name}.py", name)
        decide(machine, name, f"{name}.py")
        own[name] = commit(machine, f"feat: {name}")
    for folder in ("src", "."):
        calls = machine.json("why", folder)["decisions"]
        assert {call["text"]: call["commit"]["id"] for call in calls} == own


def test_decide_names_a_path_that_can_be_a_typing_error(machine):
    commit(machine, "feat: add", price="1\n")
    words = ("decide", "a", "--why", "b", "--about", "price.py", "--about", "prise.py")
    said = machine.builder(*words).stdout
    assert "prise.py, which does not exist" in said and "price.py" not in said


def test_a_wrong_place_names_its_cause(machine):
    commit(machine, "feat: add", a="1\n")
    (machine.repo / "out").symlink_to(machine.home)
    for text, cause in {
        "../home": "outside this repository",
        "out/.gitconfig": "outside this repository",
        "b.py": "neither git nor a decision",
        "a.py:2": "no line 2",
        "a.py:0": "no line 0",
        " ": "empty",
    }.items():
        assert cause in machine.builder("why", text, code=2).stderr
    assert "not in a git" in machine.builder("why", "a", cwd=machine.home, code=2).stderr


def test_before_the_first_commit(machine):
    machine.git("switch", "-q", "--orphan", "new")
    machine.write("a.py", "1\n")
    assert "No commit has it" in machine.builder("why", "a.py:1").stdout


def test_a_decision_on_main_has_the_proof_and_the_commit_of_its_branch(machine):
    machine.write("a.py", "1\n")
    machine.git("add", "-A")
    machine.run("env", "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z", "git", "commit", "-qm", "old")
    decide(machine, "cents", "a.py")
    machine.git("switch", "-qc", "cents")
    machine.write("a.py", "2\n")
    machine.builder("prove", "--", "test", "-f", "a.py")
    own = commit(machine, "feat: cents")
    machine.git("mv", "a.py", "b.py")
    (call,) = machine.json("why", "b.py:1-9")["decisions"]
    assert (call["proof"]["result"], call["commit"]["id"]) == ("passed", own)
    assert [link["path"] for link in call["about"]] == ["b.py"]


def test_a_decision_on_other_code_can_replace_one(machine):
    commit(machine, "feat: add", a="1\n", **{'é"b': "2\n"})
    decide(machine, "new", 'é"b.py', "--supersedes", decide(machine, "old", "a.py"))
    assert (texts(machine, "a.py"), texts(machine, 'é"b.py')) == ([], ["new"])


def test_each_spelling_of_a_path_finds_its_decisions(machine):
    commit(machine, "feat: add", **{"old/a": "1\n", "src/b": "2\n"})
    decide(machine, "a", "old/a.py")
    decide(machine, "b", "src/b.py")
    machine.git("rm", "-rq", "old")
    assert texts(machine, "old") == ["a"]
    gone = str(machine.repo / "old/a.py")
    for word, found in {"./src/": ["b"], gone: ["a"], "B.PY": ["b"], "../x": []}.items():
        assert [call["text"] for call in machine.json("decisions", word)] == found


def test_a_bad_file_is_named_and_hides_no_other(machine):
    machine.write("builder.json", '{"decisions": "adr"}')
    machine.write("adr/bad.md", "<<<<<<< HEAD\n# a\n=======\n# b\n>>>>>>> x\n")
    machine.write("adr/good.md", "---\nabout: [a.py]\n---\n# Cents\n")
    commit(machine, "feat: add", a="1\n")
    result = machine.builder("why", "a.py")
    assert "merge conflict" in result.stderr and '"Cents"' in result.stdout
