"""What the commit guard reads from a command."""

import pytest

from builder_core.guards import commits
from support.classifying import enter, last, odd_commands, table


@pytest.fixture
def repo(machine, monkeypatch):
    return enter(machine, monkeypatch)


@pytest.mark.parametrize(
    "text",
    [
        "git commit --no-verify -m x",
        "git commit --no-veri -m x",
        "git commit -anm x",
        "git commit -m x -n",
        "git commit -m -n",
        "git commit -m --no-verify",
        "git commit -mn",
        "git commit -uno -m x",
        "git commit -n --verify -m x",
        "git commit --no-verbose -m x",
        "git -c core.hooksPath=/dev/null commit -m x",
        "git -c alias.c='commit -n' c -m x",
    ],
)
def test_a_skip_is_named_when_git_skips_the_hook(repo, text):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    repo.write("file", "text")
    repo.git("add", "file")
    assert repo.run("sh", "-c", text).returncode == 0
    assert (commits.skipped_hook(last(repo, text)) is None) == (repo.repo / "ran").exists()


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
        git push --no-verif => git push --no-verify
        git merge --no-verify topic => git merge --no-verify
        git rebase --no-verify main => git rebase --no-verify
        git am -n a.patch => git am -n
        git rebase -x 'git commit --amend -n' main => git commit -n
        git config core.hooksPath /dev/null => core.hooksPath set to nothing
        git config set --global core.hookspath '' => core.hooksPath set to nothing
        HUSKY=0 git commit => git commit with HUSKY=0
        export LEFTHOOK=0; git push => git push with LEFTHOOK=0
        SKIP=ruff git commit => git commit with SKIP=...
        git push -n
        git merge -n topic
        git merge --no-verify-signatures topic
        git commit --dry-run -n
        git commit -- -n
        git log -n 1
        git config core.hooksPath
        git config core.hooksPath .githooks
        git -c core.hooksPath=/dev/null status
        HUSKY=0 git status
        HUSKY=0 npm ci
        HUSKY=1 SKIP= git commit
    """),
)
def test_skipped_hook(repo, text, expected):
    assert commits.skipped_hook(last(repo, text)) == (expected[0] if expected else None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("git commit -am one -m two", "one"),
        ("git commit --mess='one\n\nbody'", "one"),
        ("git commit -F message", "from a file"),
        ("git commit -F - <<EOF\n\none\n\nbody\nEOF", "one"),
        ("git commit -m \"$(cat <<'EOF'\none\n\nbody\nEOF\n)\"", "one"),
        ('git commit -m "$TEXT"', None),
        ("git commit -F missing", None),
        ("date | git commit -F -", None),
        ("git commit --fixup HEAD -m one", None),
        ("git commit -C HEAD", None),
        ("git commit --amend --no-edit", None),
        ("git tag -m one v1", None),
    ],
)
def test_commit_subjects(repo, text, expected):
    repo.write("message", "from a file\n\nbody\n")
    found = commits.subjects(last(repo, text))
    assert found == ([("commit subject", expected, str(repo.repo))] if expected else [])


def test_the_folder_follows_the_option(repo):
    assert commits.subjects(last(repo, "git -C sub commit -m x"))[0][2] == str(repo.repo / "sub")


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
        gh pr create -dt one => one
        gh pr edit 1 --title=one => one
        glab mr create -t 'Draft: one' => one
        glab mr update 1 --title one => one
        gh pr create --fill
        gh pr create -t "$TITLE"
        gh issue create -t one
    """),
)
def test_pull_request_titles(repo, text, expected):
    found = commits.subjects(last(repo, text))
    assert found == [("pull request title", title, str(repo.repo)) for title in expected]


def test_odd_arguments_never_raise(repo):
    programs = ["git", "git commit", "git config", "gh pr create", "hub"]
    for command in odd_commands(programs, "-m -F -n -S set core.hooksPath -t -c"):
        commits.skipped_hook(command), commits.subjects(command)
