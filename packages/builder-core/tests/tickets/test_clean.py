"""`builder ticket clean`, with real git: what it refuses to lose, and what counts as merged."""

import json
import shutil

import pytest

from support.teams import Team
from support.tickets import commit, running, serve_origin, start

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def tree(machine):
    commit(machine, machine.repo, ".gitignore", ".env\ndist/\nnode_modules/\n*.pyc\n.venv/\n")
    commit(machine, machine.repo, "a.txt", LINES)
    return start(machine)


def shell(machine, folder, script):
    result = machine.run("sh", "-ec", script, cwd=folder)
    assert result.returncode == 0, result.stderr


def losses(machine):
    before = machine.git("for-each-ref"), machine.git("worktree", "list")
    found = machine.json("ticket", "clean", "42", code=1)
    assert (machine.git("for-each-ref"), machine.git("worktree", "list")) == before
    assert found["fixes"] and not found["cleaned"]
    return [(loss["kind"], loss["what"]) for loss in found["losses"]]


def cleans(machine, tree):
    machine.builder("ticket", "clean", "42")
    left = machine.git("branch", "--list", "ticket/*"), machine.json("ticket", "list")["tickets"]
    assert left == ("", []) and not tree.parent.exists()
    assert str(tree) not in machine.git("worktree", "list")


def test_it_lists_each_file_that_would_be_lost_and_no_cache(machine, tree):
    machine.git("config", "status.showUntrackedFiles", "no")
    caches = ["node_modules/x/index.js", "__pycache__/a.pyc", ".venv/pyvenv.cfg"]
    for name in ("staged.txt", "a.txt", "new/a b.txt", ".env", "dist/mine.zip", *caches):
        machine.write(tree / name, "work")
    machine.git("add", "staged.txt", cwd=tree)
    assert sorted(losses(machine)) == [
        ("ignored", ".env"),
        ("ignored", "dist/"),
        ("modified", "a.txt"),
        ("staged", "staged.txt"),
        ("untracked", "new/a b.txt"),
    ]
    assert "  ignored: .env\n" in machine.builder("ticket", "clean", "42", code=1).stdout
    shell(machine, tree, "git reset -q --hard; rm -r .env dist new")
    cleans(machine, tree)


COMMIT = "echo x > b.txt; git add b.txt; git commit -qm mine"
NESTED = f"mkdir -p node_modules/x; cd node_modules/x; git init -q; {COMMIT}"


@pytest.mark.parametrize(
    ("script", "kind", "part"),
    [
        (COMMIT, "unmerged", "mine"),
        (f"{COMMIT}; git rm -q b.txt; git commit -qm undo", "unmerged", "mine"),
        (f"git switch -q --detach; {COMMIT}", "detached", "mine"),
        (f"git switch -q --detach; {COMMIT}; git switch -q ticket/42", "detached", "mine"),
        ("git update-index --assume-unchanged a.txt; echo x > a.txt", "modified", "a.txt"),
        ("git update-index --skip-worktree a.txt; echo x > a.txt", "modified", "a.txt"),
        (NESTED, "unpushed", "mine"),
        ("git bisect start", "in progress", "bisect"),
        ("git worktree lock .", "locked", "42"),
        ("git switch -q --detach; git -C ../../repo switch -q ticket/42", "checked out", "repo"),
        ('echo x > b.txt; git add b.txt; rm -r "$PWD"', "staged", "b.txt"),
        (f'git switch -q --detach; {COMMIT}; rm -r "$PWD"', "detached", "mine"),
        ("rm -r ../../repo/.git/worktrees", "unregistered", "a.txt"),
    ],
)
def test_it_refuses_to_lose_work(machine, tree, script, kind, part):
    shell(machine, tree, script)
    found = losses(machine)
    assert {each for each, _ in found} == {kind} and any(part in what for _, what in found)


def test_a_submodule_stops_it_only_with_work_of_its_own(machine, tree):
    library = machine.new_repo("library")
    machine.git("-c", "protocol.file.allow=always", "submodule", "add", library, "lib", cwd=tree)
    shell(machine, tree / "lib", COMMIT)
    machine.git("commit", "-qam", "feat: add the library", cwd=tree)
    machine.git("merge", "-q", "ticket/42")
    assert [kind for kind, _ in losses(machine)] == ["unpushed"]
    machine.git("push", "-q", "origin", "HEAD:refs/heads/mine", cwd=tree / "lib")
    cleans(machine, tree)


def test_a_process_that_works_there_stops_it_and_lives(machine, tree):
    beside = machine.root / "repo-tickets/421"
    beside.mkdir()
    with running(machine, "sleep", "60", cwd=tree) as inside:
        with running(machine, "sleep", "60", cwd=beside):
            assert losses(machine) == [("process", f"{inside.pid} (sleep) in {tree}")]
        assert inside.poll() is None
    beside.rmdir()
    cleans(machine, tree)


SQUASH = "git merge -q --squash ticket/42; git commit -qm squash"


@pytest.fixture
def worked(machine, tree):
    """The ticket and the base have each changed another part of one file."""
    commit(machine, tree, "a.txt", LINES.replace("line 1\n", "ours\n"))
    commit(machine, tree, "b.txt")
    machine.builder("ticket", "mark", "simplify", "--pass", "simplify", cwd=tree)
    commit(machine, machine.repo, "a.txt", LINES.replace("line 18\n", "theirs\n"))
    return tree


@pytest.mark.parametrize(
    "merge",
    [
        "git merge -q --no-edit ticket/42",
        "git cherry-pick ticket/42~2 ticket/42~1",
        SQUASH,
        f"{SQUASH}; echo later > a.txt; git rm -q b.txt; git commit -qam later",
        f"(cd ../repo-tickets/42; git rm -q b.txt; git commit -qm undo); {SQUASH}",
        f"(cd ../repo-tickets/42; git merge -q --no-edit main); {SQUASH}",
        "git branch -m ticket/42 aside",
    ],
)
def test_it_knows_each_kind_of_merge(machine, worked, merge):
    shell(machine, machine.repo, merge)
    cleans(machine, worked)


@pytest.mark.parametrize(
    "script",
    [
        "git cherry-pick ticket/42~1",
        f"{SQUASH}; cd ../repo-tickets/42; echo late >> a.txt; git commit -qam late",
        f"{SQUASH}; cd ../repo-tickets/42; chmod +x b.txt; git commit -qam late",
        f"{SQUASH}; cd ../repo-tickets/42; git rm -q b.txt; git commit -qm late",
        f"{SQUASH}; cd ../repo-tickets/42; sed -i 's/ours/line 1/' a.txt; git commit -qam late",
        f"git switch -qc other; {SQUASH}",
    ],
)
def test_work_that_is_merged_in_part_or_elsewhere_stays(machine, worked, script):
    shell(machine, machine.repo, script)
    assert {kind for kind, _ in losses(machine)} == {"unmerged"}


def test_a_squash_merge_on_the_remote_counts_after_a_fetch(machine, session, worked):
    bare = serve_origin(machine)
    shell(machine, machine.repo, "git fetch -q; git branch -qu origin/main")
    machine.git("clone", "-q", bare, machine.root / "forge")
    shell(machine, machine.root / "forge", SQUASH.replace("ticket", "origin/ticket") + "; git push")
    assert "`git fetch`" in machine.builder("ticket", "clean", "42", code=1).stdout
    machine.git("fetch", "-q")
    cleans(machine, worked)


def test_it_repairs_only_its_own_registration_of_a_deleted_folder(machine, tree):
    machine.git("worktree", "add", "-q", "--detach", machine.root / "unplugged")
    shutil.rmtree(machine.root / "unplugged")
    shutil.rmtree(tree)
    cleans(machine, tree)
    assert "unplugged" in machine.git("worktree", "list")
    assert "no ticket '42'" in machine.builder("ticket", "clean", "42", code=1).stderr


def test_a_clean_that_was_killed_goes_on_and_still_keeps_new_work(machine, tree):
    machine.write(tree / "node_modules/x.js", "")
    half = f'cd "{tree}"; rm .git .gitignore a.txt; kill -9 $PPID; exit'
    real = shutil.which("git", path=machine.env["PATH"])
    machine.program("git", f'case "$*" in *"worktree remove"*) {half};; esac; exec {real} "$@"')
    machine.builder("ticket", "clean", "42", code=-9)
    (machine.bin / "git").unlink()
    new = machine.write(tree / "new.txt", "")
    assert losses(machine) == [("untracked", "new.txt")]
    new.unlink()
    cleans(machine, tree)


def test_merged_takes_each_finished_ticket_and_no_other(machine, tree):
    trees = {id: start(machine, id) for id in ("new", "open", "dirty", "marked")}
    for id in ("open", "dirty"):
        commit(machine, trees[id], f"{id}.txt")
    commit(machine, tree, "b.txt")
    child = start(machine, "0-child", base="ticket/42")
    commit(machine, child, "c.txt")
    machine.builder("ticket", "mark", "simplify", "--pass", "simplify", cwd=trees["marked"])
    for id in ("42", "0-child", "dirty"):
        shell(machine, machine.repo, SQUASH.replace("42", id))
    machine.git("merge", "-q", "main", cwd=trees["new"])
    machine.write(trees["dirty"] / "notes.txt", "work")
    found = machine.json("ticket", "clean", "--merged", code=1, cwd=tree)
    cleaned = {each["id"]: each["cleaned"] for each in found["tickets"]}
    assert cleaned == {"42": True, "0-child": True, "dirty": False}
    assert sorted(found["kept"]) == ["marked", "new", "open"]
    assert sorted(path.name for path in tree.parent.iterdir()) == sorted(trees)
    machine.builder("ticket", "clean", code=2)


def change_claim(machine, id, **fields):
    path = machine.repo / f".git/builder/tickets/{id}.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **fields}))


@pytest.mark.parametrize("seconds", ["000", "210"], ids=["one second", "a clock that went back"])
def test_merged_takes_a_whole_stack_whenever_its_tickets_started(machine, seconds):
    for id, base, second in zip("cba", ("main", "ticket/c", "ticket/b"), seconds):
        commit(machine, start(machine, id, base=base), f"{id}.txt")
        change_claim(machine, id, started=f"2026-01-01T00:00:0{second}Z")
        shell(machine, machine.repo, SQUASH.replace("42", id))
    found = machine.json("ticket", "clean", "--merged")
    assert [each["id"] for each in found["tickets"]] == list("cba") and found["kept"] == []


def test_merged_judges_two_tickets_that_are_each_the_base_of_the_other(machine, tree):
    start(machine, "43", base="ticket/42")
    change_claim(machine, "42", base_full_name="refs/heads/ticket/43")
    assert sorted(machine.json("ticket", "clean", "--merged")["kept"]) == ["42", "43"]


def test_a_copy_of_a_file_in_the_main_checkout_is_no_work(machine, tree):
    for name in (".env", "dist/a.js", "dist/b.js", "notes.txt"):
        for folder in (machine.repo, tree):
            machine.write(folder / name, name)
    machine.write(tree / "dist/b.js", "dist/B.js")
    (machine.repo / "only.txt").symlink_to(machine.write(tree / "only.txt", "work"))
    assert sorted(losses(machine)) == [("ignored", "dist/"), ("untracked", "only.txt")]
    shell(machine, tree, "rm only.txt dist/b.js .env; ln -s ../../repo/.env")
    cleans(machine, tree)
    assert (machine.repo / ".env").read_text() == ".env"


def test_the_files_of_a_pack_are_no_work_until_someone_edits_one(machine):
    team = Team(machine)
    team.consumer(machine.repo)
    team.run("install", "--refresh", "off")
    shell(machine, machine.repo, "git add -A; git commit -qm 'chore: sync'")
    tree = start(machine)
    shell(machine, machine.repo, "rm -r .builder/pack .claude/skills")
    skill = tree / ".claude/skills/shipit/SKILL.md"
    text = skill.read_text()
    skill.write_text("mine")
    assert losses(machine) == [("ignored", ".claude/skills/shipit/SKILL.md")]
    skill.write_text(text)
    cleans(machine, tree)


def test_the_teardown_ends_the_server_of_a_merged_ticket_and_a_failure_keeps_it(machine):
    scripts = {
        "setup": "sleep 60 & echo $! > ~/$BUILDER_TICKET.pid",
        "teardown": "test -e ~/ready || exit 3; p=$(cat ~/$BUILDER_TICKET.pid); kill $p; "
        "rm ~/$BUILDER_TICKET.pid; sleep 0.2",
    }
    commit(machine, machine.repo, "builder.json", json.dumps({"worktree": scripts}))
    tree = start(machine)
    machine.builder("ticket", "setup", "42", "--yes")
    commit(machine, tree, "b.txt")
    assert machine.json("ticket", "clean", "--merged")["kept"] == ["42"]
    shell(machine, machine.repo, SQUASH)
    said = machine.builder("ticket", "clean", "--merged", code=1).stdout
    assert "exit 3" in said and "The worktree stays" in said
    machine.write(machine.home / "ready", "")
    notes = machine.write(tree / "notes.txt", "work")
    machine.builder("ticket", "clean", "--merged", code=1)
    assert (machine.home / "42.pid").exists()
    notes.unlink()
    machine.builder("ticket", "clean", "--merged")
    assert not tree.exists() and not (machine.home / "42.pid").exists()
