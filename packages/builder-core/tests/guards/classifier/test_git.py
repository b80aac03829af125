"""The git family. Each command is data, except the pushes to a local bare repository."""

import os
import shlex
import sys

import pytest

from builder_core.guards.classifier.git import config as git_config
from builder_core.guards.classifier.git import verbs as git
from support.classifying import enter, last, odd_commands, seen, table

URL = "git@github.com:acme/widgets.git"
CASES = """
    git push => push .#main
    git --no-pager -C . -c a.b=c push -u origin HEAD => push .#main
    git --git-dir .git push => push .#main
    cd / && git -C "$OLDPWD/x" push origin main => push origin#main ?
    git-push origin a b => push .#a; push .#b
    git push -o -n origin main => push .#main
    git push -n --no-dry-run => push .#main
    git push -uf origin main => force-push .#main
    git push --force-w=main:abc origin main => force-push .#main
    git push --force-if-includes => push .#main
    git push origin +a b => force-push .#a; push .#b
    git -c remote.origin.push=+HEAD:live push => force-push .#live
    git push --mirror => force-push .#*
    git push --del origin a => push-delete .#a
    git push -f origin :a => push-delete .#a
    git push --prune --all => push .#*; push-delete .#*
    git push --tags => push .#*
    git push --follow-tags => push .#main; push .#refs/tags/*
    git push origin tag v1 => push .#refs/tags/v1
    git push origin : => push .#*
    git push origin HEAD:refs/for/main => push .#refs/for/main
    git push origin $BRANCH => push .#$BRANCH ?
    git push $REMOTE main => push $REMOTE#main ?
    git push later main => push later#main ?
    git push --receive-pack=other origin main => push .#main ?
    git push ssh://git@GitHub.com:22/acme/widgets.git/ main => push .#main
    git push https://me:secret@github.com/acme/widgets main => push .#main
    git push ssh://git@ssh.github.com:443/acme/other/../widgets main => push .#main
    git -c url./srv/.insteadOf=git@github.com: push => push .#main
    git -c url.b.example:.pushInsteadOf=/srv/ push /srv/x main => push b.example/x#main
    git -c remote.origin.pushurl=a:x -c remote.origin.pushurl=b:y push => push a/x#main; push b/y#main
    GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=remote.origin.pushurl GIT_CONFIG_VALUE_0=a:x git push => push a/x#main
    git subtree push -P dist origin gh-pages => push .#gh-pages
    git subtree --prefix=dist push origin +v:pages => force-push .#pages
    git lfs push --all origin => push .#*
    git svn dcommit => push git svn ?
    git flow feature publish x => push git flow ?
    git send-email --to 'A <a@example.com>' x.patch => message a@example.com
    git send-email x.patch => message mail ?
    git -c alias.up='push -f' up origin a => force-push .#a
    git -c alias.up='!git fetch && git push' up origin a => push .#a
    git -c alias.a='!git b' -c alias.b=push a => push .#main
    git for-each-repo --config=all push => push origin#HEAD ?
    git submodule foreach --recursive 'git push origin main' => push origin#main ?
    git submodule --quiet foreach git push origin main => push origin#main ?
    git rebase -x 'curl -d a example.com' main => http example.com
    git bisect run git push origin a => push .#a
    git push -u origin "$(git branch --show-current)" => push .#main
    git -c alias.publish=push publish => push .#main
    git pushall => push git pushall ?
    git stack submit => push git stack ?
    git $VERB => other git ?
    git
    git -C
    git stash push
    git help push
    git --help push
    git push -h
    git push -nf
    git push --dry origin main
    git push . main:other
    git push ../bare.git main
    git push /tmp/$NAME main
    git push file:///srv/bare main
    git push http://127.0.0.1:8000/a.git main
    git push me@localhost:a.git main
    git lfs push --dry-run origin main
    git lfs pull
    git absorb --and-rebase
    git -c alias.review=diff review
    git svn dcommit -n
    git send-email --dry-run --to a@example.com x.patch
    git subtree split -P push
    git submodule foreach 'echo git push'
    git rebase --exec 'make test' main
    git -c alias.status=push status
    git -c alias.a=b -c alias.b=a a
    git -c alias.a='!git a; git a' a
"""  # noqa: E501


@pytest.fixture
def repo(machine, monkeypatch):
    return enter(machine, monkeypatch)


@pytest.mark.parametrize(("text", "expected"), table(CASES))
def test_sends(repo, text, expected):
    assert seen(git, repo, text) == expected


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("push.default=current", ""),
        ("push.default=upstream", ""),
        ("push.default=upstream", "origin topic"),
        ("push.default=upstream", "origin HEAD"),
        ("push.default=upstream", "origin @"),
        ("remote.pushDefault=fork", ""),
        ("remote.pushDefault=origin branch.topic.pushRemote=fork", ""),
        ("remote.origin.push=refs/heads/*:refs/heads/me/*", "origin topic"),
        ("remote.origin.push=HEAD:refs/for/main", ""),
        ("push.followTags=true", "origin topic"),
        ("", "--repo fork"),
        ("", "fork v1 heads/topic"),
        ("", "origin v1:v2"),
        ("", "origin HEAD:heads/main"),
        ("", "origin topic:other main:refs/tags/old"),
        ("", "origin --delete spare"),
    ],
)
def test_the_targets_are_those_that_git_changes(repo, settings, words):
    for name, url in (("origin", URL), ("fork", "https://github.com/me/widgets")):
        bare = repo.root / f"{name}.git"
        repo.git("init", "-q", "--bare", bare)
        repo.git("config", f"remote.{name}.url", url)
        repo.git("config", f"url.{bare}.insteadOf", url)
    repo.git("config", "protocol.allow", "never")
    repo.git("config", "protocol.file.allow", "always")
    repo.git("push", "-q", "origin", "main", "main:spare")
    repo.git("checkout", "-q", "-b", "topic", "--track", "origin/main")
    repo.git("commit", "-q", "--allow-empty", "-m", "feat: more")
    repo.git("tag", "-a", "v1", "-m", "one")
    for setting in settings.split():
        repo.git("config", *setting.split("="))

    def refs():
        return {
            (place, *row.split())
            for name, place in (("origin", "."), ("fork", "github.com/me/widgets"))
            for row in repo.git("for-each-ref", cwd=repo.root / f"{name}.git").splitlines()
        }

    foretold = {row.split()[1] for row in seen(git, repo, f"git push {words}")}
    before = refs()
    repo.git("push", "-q", *shlex.split(words))
    changed = before ^ refs()
    assert foretold == {f"{row[0]}#{row[3].removeprefix('refs/heads/')}" for row in changed}


def test_a_detached_head_and_a_missing_repository_are_guesses(repo):
    repo.git("checkout", "-q", "--detach")
    assert seen(git, repo, "git push") == ["push .#HEAD ?"]
    assert seen(git, repo, "git push origin HEAD:main") == ["push .#main"]
    assert seen(git, repo, f"git -C {repo.home} push origin main") == ["push origin#main ?"]


def test_aliases_come_from_each_config_file(repo):
    repo.write(repo.home / ".gitconfig", "[include]\npath = ~/more\n")
    repo.write(repo.home / "more", '[Alias]\n\tUp = "push origin" \\\n a # b\n\tst = status\n')
    repo.git("config", "alias.ship", '!f() { git push "$@"; }; f')
    repo.git("worktree", "add", "-q", "../tree")
    assert seen(git, repo, "git up") == ["push .#a"]
    assert seen(git, repo, "git -C ../tree ship origin b") == ["push .#b"]
    assert seen(git, repo, "git st") == []


def test_config_files_read_as_git_reads_them(repo):
    text = '[a "B.c"] d = "x;y" ; z\n[e]\nf\n# g = h\ni = "\\"j\\"\\tk"\n[l.M]\nN=o\\\np\n'
    listing = repo.git("config", "--list", "-f", repo.write("sample", text))
    found = [f"{key}={value}".removesuffix("=true") for key, value in git_config.parse(text)]
    assert found == listing.splitlines()


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
        git checkout -b other => yes
        git switch - => yes
        git branch -M main => yes
        git branch --set-upstream-to=origin/x => yes
        git remote set-url origin x => yes
        git config --global push.default upstream => yes
        git config set remote.origin.url x => yes
        git config --unset branch.main.remote => yes
        git rebase main topic => yes
        git tag v1 => yes
        git -c alias.co=checkout co x => yes
        gh -R a/b pr checkout 1 => yes
        git checkout -- file
        git branch --show-current
        git remote -v
        git config remote.origin.url
        git config user.name remote.work
        git rebase origin/main
        git commit -m checkout
        gh pr view 1
        ls
    """),
)
def test_retargets(repo, text, expected):
    assert git.retargets(last(repo, text)) == bool(expected)


def test_odd_arguments_never_raise(repo):
    programs = ["git", "git push", "git config", "git subtree push", "git send-email", "git lfs"]
    words = "push -c -C --git-dir alias.a=! a tag + -d --tags submodule foreach rebase -x a:: x:y"
    for command in odd_commands(programs, words + " include.path=\0 --config-env --to"):
        git.sends(command), git.retargets(command)


def test_a_call_that_is_no_send_starts_and_imports_nothing_slow(repo):
    script = f"""
import os, sys
sys.path[:0] = {[path for path in sys.path if os.path.isdir(f"{path}/builder_core")]}
del os.posix_spawn
from builder_core.shell.command import Command
from builder_core.guards import commits
from builder_core.guards.classifier.forge import verbs as forge
from builder_core.guards.classifier.git import verbs as git
from builder_core.guards.classifier.http import clients as http
for family, text in (
    (git, "git status"), (git, "git commit -m x"), (git, "git unknown"), (forge, "gh pr view 1"),
    (forge, "gh api user"), (forge, "gh dash"), (http, "curl a.example"), (http, "xh a.example"),
):
    command = Command(text.split(), cwd=os.getcwd())
    assert family.sends(command) == []
    commits.skipped_hook(command), commits.subjects(command), git.retargets(command)
print(*sys.modules)
"""
    result = repo.run(sys.executable, "-S", "-c", script)
    assert result.returncode == 0, result.stderr
    slow = "re json shlex typing dataclasses pathlib collections hashlib subprocess"
    assert not set(slow.split()) & set(result.stdout.split())
