"""What builder says that a command would lose, beside what the real command then destroys."""

import os

import pytest

from builder_core.shell import reader
from builder_core.undo import losses, suspect

ODD = 'odd "näme"\n*.txt'
CHANGED = {"src/changed.py", "both.py", "new.py"}
UNTRACKED = {"src/notes.md", ODD}


@pytest.fixture
def dirty(machine, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_", "BUILDER_", "XDG_"))]:
        monkeypatch.delenv(name)
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)
    machine.write(".gitignore", ".env\ndist/\nnode_modules/\n*.log\n")
    for name in ("src/clean.py", "src/changed.py", "both.py"):
        machine.write(name, f"{name} committed")
    machine.git("add", ".")
    machine.git("commit", "-qm", "files")
    for name in ("both.py", "new.py"):
        machine.write(name, f"{name} staged")
    machine.git("add", ".")
    for name in ("src/changed.py", "both.py", *UNTRACKED, ".env"):
        machine.write(name, f"{name} only here")
    for name in ("dist/app.js", "node_modules/a/b.js", "run.log", "src/__pycache__/a.pyc"):
        machine.write(name, "made by a tool")
    return machine


def ask(machine, text):
    found = losses.of(reader.read(text, str(machine.repo), {"HOME": str(machine.home)}))
    assert suspect.might_lose(text) or not found
    return found


def names(machine, found):
    return {os.path.relpath(p, machine.repo) for each in found.wanted.values() for p in each.paths}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    "text",
    [
        "git reset --hard",
        "git -C src reset --har HEAD",
        "git checkout -- .",
        "git checkout src",
        "git checkout HEAD -- both.py",
        "git checkout -f",
        "git switch -f -c other HEAD~1",
        "cd src && git restore changed.py",
        "git restore -SW .",
        "git restore --staged new.py",
        "git rm -rf src",
        "git rm -f --cached new.py",
        "git mv -f src/clean.py src/notes.md",
        "git clean -fd",
        "git clean -fdxq",
        "git clean -fX",
        "git clean -fd -e notes.md",
        "git clean -nd",
        "cd src; git clean -f",
        "git checkout -b other",
        "git checkout main",
        "rm -rf src",
        "rm src",
        "rm -rf ./*",
        "rm src/*.py .env",
        'D=src; env A=1 /bin/rm -r "$D"/',
        "rm -rf node_modules dist run.log src/__pycache__ src/clean.py missing",
        "bash -c 'rm src/{notes.md,clean.py}'",
        "echo src/notes.md | xargs rm",
        "find . -name '*.md' -delete",
        "find . -path './src/c*' -delete",
        "find src -type f -exec rm -f {} +",
        "find . -name __pycache__ -prune -exec rm -rf {} +",
        "find src -name '*.md' -print0 | xargs -0 rm",
        "truncate -s 0 .env",
        "dd if=/dev/null of=.env",
        "echo x > src/notes.md",
        ": >| .env",
        "echo x >> src/notes.md",
        "echo x > src/clean.py 2>/dev/null",
        "echo x | tee .env",
        "echo x | tee -a .env",
        "cp src/clean.py .env",
        "cp -n src/clean.py .env",
        "mv src/clean.py src/notes.md",
        "mv src/notes.md moved.md",
        "mv src gone && rm -r gone",
        "ln -sf src/clean.py .env",
    ],
)
def test_it_names_just_what_the_real_command_destroys(dirty, text):
    before, index = contents(dirty.repo), (dirty.repo / ".git/index").read_bytes()
    found = ask(dirty, text)
    assert (contents(dirty.repo), (dirty.repo / ".git/index").read_bytes()) == (before, index)
    dirty.run("bash", "-c", text)
    after = contents(dirty.repo).values()
    own = {*CHANGED, *UNTRACKED, ".env"}
    gone = {name for name in own if not any(each.startswith(before[name]) for each in after)}
    assert (names(dirty, found), found.unsavable) == (gone, [])


@pytest.mark.parametrize(
    "text", ['rm -rf "$UNSET"', "cat list | xargs rm", "git add -A && git reset --hard"]
)
def test_an_unknown_target_saves_the_uncommitted_files_that_fit(dirty, text):
    dirty.write(dirty.state / "undo.json", '{"file_mb": 0.001}')
    dirty.write("large.bin", "x" * 2000)
    found = ask(dirty, text)
    assert (names(dirty, found), found.unsavable) == ({*CHANGED, *UNTRACKED, ".env"}, [])


@pytest.mark.parametrize("text", ["git reset", "git reset --hard", "git restore -S both.py"])
def test_staged_content_that_is_nowhere_else(dirty, text):
    (staged,) = ask(dirty, text).wanted[str(dirty.repo)].staged
    assert dirty.git("cat-file", "-p", staged.oid) == "both.py staged"


def test_stashes_and_branches(dirty):
    def refs(text):
        return [ref.name for each in ask(dirty, text).wanted.values() for ref in each.refs]

    for name in ("both.py", "src/changed.py"):
        dirty.git("stash", "push", name)
    own = dirty.git("commit-tree", "-m", "own", "-p", "HEAD", "HEAD^{tree}")
    for name, start in (("merged", "HEAD"), ("a", own), ("b", own)):
        dirty.git("branch", name, start)
    assert refs("git stash drop -q stash@{1}") == ["stash@{1}"]
    assert refs("git stash drop") == ["stash@{0}"]
    assert (
        refs("git stash clear")
        == refs("git stash drop; git stash drop")
        == ["stash@{0}", "stash@{1}"]
    )
    assert refs("git branch -D merged a") == refs("git branch -d a b") == []
    assert refs("git branch -D a; git branch --delete -f b") == ["a", "b"]
    assert refs("git branch | xargs git branch -D") == ["a", "b"]


def test_a_removed_worktree_is_saved_under_the_project(dirty):
    dirty.git("worktree", "add", "../side")
    notes = dirty.write("../side/notes.md", "only here").resolve()
    for text in ("git worktree remove --force side", "rm -rf ../side"):
        found = ask(dirty, text)
        assert (found.wanted[str(dirty.repo)].paths, found.unsavable) == ([str(notes)], [])


def test_history_that_no_remote_has_cannot_be_saved(dirty):
    inner = dirty.new_repo("repo/src/inner")
    assert ask(dirty, "rm -r src").unsavable == [f'1 commit that no remote has, in "{inner}/.git"']
    for text in ("rm -rf .git", "cd .. && rm -rf repo", "rm -rf .git/objects", "git clean -ffd"):
        assert ask(dirty, text).unsavable, text
    assert not ask(dirty, "git clean -fd").unsavable
    dirty.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert not ask(dirty, "rm -rf .git").unsavable


@pytest.mark.parametrize("text", ["rm -rf ~", 'rm -rf "$HOME"/', "rm -rf ~/*", "cd; rm -r ./*"])
def test_the_home_folder_cannot_be_saved(dirty, text):
    assert ask(dirty, text).unsavable == [f'the home folder, "{dirty.home}"']


def test_temporary_files_cost_nothing_but_files_at_home_do(dirty, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(dirty.root))
    dirty.new_repo("scratch")
    dirty.write("../out.txt", "temporary")
    assert not ask(dirty, "ls > ../out.txt; rm -rf ../scratch /tmp/run-$ID")
    assert names(dirty, ask(dirty, "echo > ~/.gitconfig")) == {"../home/.gitconfig"}


def test_a_write_goes_through_a_link_and_a_removal_does_not(dirty):
    (dirty.repo / "link").symlink_to(".env")
    assert names(dirty, ask(dirty, "echo > link")) == {".env"}
    assert names(dirty, ask(dirty, "rm -rf link")) == {"link"}


def test_a_file_that_git_is_told_to_skip_is_not_clean(dirty):
    dirty.git("update-index", "--assume-unchanged", "src/changed.py")
    assert names(dirty, ask(dirty, "rm src/changed.py")) == {"src/changed.py"}


def test_a_question_runs_no_filter_and_no_action_of_find(dirty):
    dirty.git("config", "filter.x.clean", "touch ran; cat")
    dirty.write(".gitattributes", "* filter=x\n")
    os.utime(dirty.repo / "src/clean.py", (1, 1))
    assert ask(dirty, "git reset --hard; rm -r src; find . -exec touch ran ';' -fprint ran -delete")
    assert not (dirty.repo / "ran").exists()


@pytest.mark.parametrize("text", ["ls 2>&1 >/dev/null", "git stash", "git merge main", "a >> b"])
def test_a_plain_call_is_not_suspect(text):
    assert not suspect.might_lose(text)


def test_a_submodule_has_its_own_files_and_history(dirty):
    origin = dirty.new_repo("origin")
    dirty.git("-c", "protocol.file.allow=always", "submodule", "add", str(origin), "sub")
    dirty.write("sub/draft.md", "only here")
    found = ask(dirty, "rm -rf sub .git/modules/sub")
    assert (names(dirty, found), found.unsavable) == ({"sub/draft.md"}, [])
    dirty.git("commit", "--allow-empty", "-m", "own", cwd=dirty.repo / "sub")
    dirty.git("update-ref", "refs/remotes/origin/main", "HEAD")
    own = [f'1 commit that no remote has, in "{dirty.repo}/.git/modules/sub"']
    assert ask(dirty, "rm -rf .git").unsavable == ask(dirty, "rm -rf .git/modules").unsavable == own


def test_a_git_hook_is_work_and_a_lock_is_not(dirty):
    for name in (".git/hooks/pre-commit", ".git/index.lock"):
        dirty.write(name, "text")
    found = ask(dirty, "rm .git/hooks/pre-commit .git/index.lock")
    assert (names(dirty, found), found.unsavable) == ({".git/hooks/pre-commit"}, [])
