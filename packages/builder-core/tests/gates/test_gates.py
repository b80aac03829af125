"""What each git gate refuses and what it lets through."""

import json
import re
import shutil
import sys

from builder_core.text import blocks
from support.gates import add_remote, commit, gated, passes, push, refusal
from support.machine import ROOT
from support.teams import Team

RULES = blocks.put("# Shop\n", "Store whole cents.", True)


def stage(machine, name, text):
    machine.write(name, text)
    machine.git("add", "--", name)


def deny(machine, *words):
    machine.write(machine.state / "deny-list.txt", "\ufeff" + "".join(f"{w}\r\n" for w in words))


def test_a_subject_must_follow_the_convention_where_the_repository_asks(machine):
    gated(machine)
    assert "TYPE: summary" in refusal(commit(machine, "wip"))
    passes(commit(machine, "fixup! chore: add settings"))
    machine.git("checkout", "-qb", "side", "HEAD~")
    passes(commit(machine, "\r\nfeat(cart)!: drop coupons\r\n\r\nThey confuse.\r\n"))
    passes(machine.run("git", "merge", "-q", "--no-ff", "-m", "Bring main in", "main"))

    machine.write("builder.json", '{"commits": "gitmoji"}')
    assert 'Set it to "conventional"' in refusal(commit(machine))
    machine.write("builder.json", "{}")
    passes(commit(machine, "wip"))


def test_the_gate_reads_the_message_that_git_keeps(machine):
    deny(machine, "bluebird")
    stage(machine, "old.txt", "bluebird\n")
    gated(machine)
    machine.git("config", "core.commentChar", ";")
    machine.program("editor", 'printf "; bluebird\\nfix: drop a word\\n" | cat - "$1" >"$1.new"')
    stage(machine, "old.txt", "")
    editor = {"GIT_EDITOR": 'edit() { editor "$1" && mv "$1.new" "$1"; }; edit'}
    passes(machine.run("git", "commit", "-q", "--verbose", env=editor))
    assert machine.git("log", "-1", "--format=%B") == "fix: drop a word"
    # With no editor, git keeps a comment.
    assert "the message, line 2" in refusal(commit(machine, "fix: tidy\n; bluebird"))


def test_a_listed_word_stops_a_commit_and_is_never_printed(machine):
    stage(machine, "old.txt", "Bluebird was here\n")
    gated(machine)
    deny(machine, "bluebird")
    machine.git("mv", "old.txt", "moved.txt")
    passes(commit(machine))

    stage(machine, 'caf\u00e9 "1".txt', "one\r\n++ BLUEBIRD\r\n")
    stage(machine, "bluebird.txt", "")
    said = refusal(commit(machine))
    assert 'caf\u00e9 "1".txt, line 2' in said
    assert "the path ***.txt" in said
    assert "bluebird" not in said.lower()

    # These forms commit from an index of their own.
    machine.write("moved.txt", "Bluebird was here\nclean\n")
    passes(commit(machine, "fix: add a line", "moved.txt"))
    machine.git("reset", "-q")
    machine.write("moved.txt", "Bluebird was here\nclean\nbluebird\n")
    assert "moved.txt, line 3" in refusal(commit(machine, "fix: add a line", "-a"))


def test_a_merge_answers_only_for_what_no_parent_has(machine):
    machine.git("checkout", "-qb", "side")
    stage(machine, "theirs.txt", "bluebird\n")
    machine.git("commit", "-qm", "feat: theirs")
    machine.git("checkout", "-q", "main")
    gated(machine)
    deny(machine, "bluebird")
    machine.git("merge", "-q", "--no-commit", "side")
    stage(machine, "ours.txt", "bluebird\n")
    said = refusal(commit(machine))
    assert "ours.txt" in said
    assert "theirs.txt" not in said
    machine.git("rm", "-qf", "ours.txt")
    passes(commit(machine))


def test_a_managed_block_must_be_there_whole_and_unedited(machine):
    settings = {"harnesses": ["codex"], "guidance": "rules.md"}
    machine.write("builder.json", json.dumps(settings))
    machine.write("rules.md", "Store whole cents.\n")
    machine.write("AGENTS.md", "# Shop\n")
    machine.tooling("sync")
    assert (machine.repo / "AGENTS.md").read_text() == RULES
    machine.git("add", ".")
    gated(machine, **settings)
    for text, cause in {
        "# Shop\n": "the managed block is missing",
        RULES.replace("<!-- builder:end -->", ""): "the managed block is malformed",
        RULES.replace("whole", "half"): "the managed block has a hand edit",
    }.items():
        stage(machine, "AGENTS.md", text)
        machine.write("AGENTS.md", RULES)  # the index counts, not the working file
        assert f"AGENTS.md: {cause}" in refusal(commit(machine))
    machine.git("rm", "-qf", "AGENTS.md")
    assert "AGENTS.md is missing" in refusal(commit(machine))

    stage(machine, "AGENTS.md", "\ufeff" + (RULES + "My own line.\n").replace("\n", "\r\n"))
    passes(commit(machine))
    stage(machine, ".builder/sync.json", "<<<<<<< HEAD\n")
    assert ".builder/sync.json is not valid" in refusal(commit(machine))


def test_a_block_behind_a_link_is_checked(machine):
    stage(machine, ".builder/sync.json", '{"files": {"AGENTS.md": {"kind": "block"}}}')
    stage(machine, "docs/rules.md", RULES)
    (machine.repo / "AGENTS.md").symlink_to("docs/rules.md")
    machine.git("add", "AGENTS.md")
    machine.builder("gate", "pre-commit")
    stage(machine, "docs/rules.md", RULES.replace("whole", "half"))
    assert "hand edit" in machine.builder("gate", "pre-commit", code=1).stderr


def test_a_push_needs_fresh_proof_of_the_commit_that_goes_out(machine):
    gated(machine, checks={"test": "true"})
    add_remote(machine)
    passes(push(machine, "main", "main:old"))

    settings = {"checks": {"test": "true"}, "gates": {"proof": True}}
    stage(machine, "builder.json", json.dumps(settings))
    passes(commit(machine))
    assert "no fresh proof of test. Run `builder prove`." in refusal(push(machine, "main"))

    machine.write("untracked.py", "needed = True\n")
    machine.builder("prove")
    assert "Commit, stash or ignore" in refusal(push(machine, "main"))
    machine.git("add", "untracked.py")
    passes(commit(machine))
    assert "Check out that commit" in refusal(push(machine, "main~:refs/heads/early"))
    passes(push(machine, "main", ":old"))
    assert machine.git("rev-parse", "origin/main") == machine.git("rev-parse", "HEAD")

    stage(machine, "untracked.py", "needed = False\n")
    passes(commit(machine))
    refusal(push(machine, "main"))
    machine.git("tag", "v1", "origin/main")
    passes(push(machine, "v1"))  # it sends no new commit


def test_the_documented_lines_for_ci_run_the_same_checks(machine):
    page = (ROOT / "docs/reference/teams.md").read_text("utf-8")
    (line,) = re.findall(r"^builder .* gate range .*$", page, re.M)
    machine.program("builder", f'exec "{sys.executable}" -m builder_core "$@"')
    team = Team(machine)
    team.publish({}, commits="conventional")
    team.consumer(machine.repo)
    team.run("install")
    team.run("remove")
    machine.git("add", "-A")
    machine.git("clean", "-qfdx")
    shutil.rmtree(machine.repo / ".git/builder")  # as in CI's new clone
    stage(machine, "RULES.md", RULES)
    machine.git("commit", "-qm", "An old subject")
    machine.git("update-ref", "refs/remotes/origin/main", "HEAD")
    commit(machine)
    assert "team install" in machine.builder("gate", "range", "origin/main..", code=2).stderr
    passes(machine.run("sh", "-c", line))

    machine.builder("off")
    deny(machine, "bluebird")
    stage(machine, "notes.txt", "bluebird\n")
    commit(machine, "fixup! fix: keep the last row")
    first = machine.git("rev-parse", "HEAD")[:12]
    machine.git("rm", "-q", "notes.txt")
    stage(machine, "RULES.md", RULES.replace("whole", "half"))
    commit(machine)
    squash, word, block = machine.json("gate", "range", "origin/main..", code=1)["problems"]
    assert squash.startswith(f"commit {first}: The subject marks a commit to squash")
    assert word == f"commit {first}: A word from the deny-list is in notes.txt, line 1. Remove it."
    assert "hand edit" in block


def test_a_wrong_call_names_its_fix(machine):
    for words, fix in {
        ("range", "main"): "BASE..HEAD",
        ("range", "nowhere..HEAD"): "fetch the history",
        ("range", "--", "--all..HEAD"): "BASE..HEAD",
        ("commit-msg",): "builder gate commit-msg FILE",
        ("pre-push", "origin", "url"): "LOCAL-REF",
    }.items():
        assert fix in machine.builder("gate", *words, stdin="nonsense\n", code=2).stderr

    base = machine.git("rev-parse", "HEAD")
    machine.git("branch", "base")
    commit(machine), commit(machine)
    shallow = machine.root / "shallow"
    machine.git("clone", "-q", "--depth=1", "--no-single-branch", machine.repo.as_uri(), shallow)
    said = machine.builder("gate", "range", f"{base}..HEAD", cwd=shallow, code=2).stderr
    assert "git fetch --unshallow" in said


def test_a_decision_that_is_committed_after_the_proof_does_not_stop_a_push(machine):
    gated(machine, checks={"test": "true"}, gates={"proof": True}, decisions="docs/decisions")
    add_remote(machine)
    machine.git("add", "-A")
    machine.git("commit", "-q", "--allow-empty", "-m", "chore: save")
    machine.builder("prove")
    machine.builder("decide", "Store cents", "--why", "Floats round")
    machine.git("add", "docs/decisions")
    passes(commit(machine))
    passes(push(machine, "main"))
