"""The git family. Each command is data, except the pushes to a local bare repository."""

import os
import shlex

import pytest

from builder_core.basics.shell.command import Command, Word
from builder_core.habits.guards.classifier.families import git

ORIGIN = "git.example.com/acme/widgets"
URL = "git@git.example.com:acme/widgets.git"


@pytest.fixture
def repo(machine, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_")):
            monkeypatch.delenv(name)
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)
    machine.git("remote", "add", "origin", URL)
    return machine


def command(machine, text, **fields):
    words = [Word(w) if "$" in w and "!" not in w else w for w in shlex.split(text)]
    return Command(words, **{"cwd": str(machine.repo), **fields})


def seen(machine, text, **fields):
    return [
        f"{send.kind} {send.destination.replace(ORIGIN, '')}{'' if send.exact else ' ?'}"
        for send in git.sends(command(machine, text, **fields))
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("git push", ["push #main"]),
        ("git --no-pager -C . -c a.b=c push -u origin HEAD", ["push #main"]),
        ("git --git-dir .git push", ["push #main"]),
        ("git-push origin a b", ["push #a", "push #b"]),
        ("git push -o -n origin main", ["push #main"]),
        ("git push -n --no-dry-run", ["push #main"]),
        ("git push -uf origin main", ["force-push #main"]),
        ("git push --force-w=main:abc origin main", ["force-push #main"]),
        ("git push --force-if-includes", ["push #main"]),
        ("git push origin +a b", ["force-push #a", "push #b"]),
        ("git push --mirror", ["force-push #*"]),
        ("git push --del origin a", ["push-delete #a"]),
        ("git push -f origin :a", ["push-delete #a"]),
        ("git push --prune --all", ["push #*", "push-delete #*"]),
        ("git push --tags", ["push #*"]),
        ("git push --follow-tags", ["push #main", "push #refs/tags/*"]),
        ("git push origin tag v1", ["push #refs/tags/v1"]),
        ("git push origin :", ["push #*"]),
        ("git push origin HEAD:refs/for/main", ["push #refs/for/main"]),
        ("git push origin $BRANCH", ["push #$BRANCH ?"]),
        ("git push $REMOTE main", ["push $REMOTE#main ?"]),
        ("git push later main", ["push later#main ?"]),
        ("git push --receive-pack=other origin main", ["push #main ?"]),
        ("git -C $DIR push origin main", ["push origin#main ?"]),
        ("git subtree push -P dist origin gh-pages", ["push #gh-pages"]),
        ("git subtree --prefix=dist push origin +v:pages", ["force-push #pages"]),
        ("git lfs push --all origin", ["push #*"]),
        ("git svn dcommit", ["push git svn ?"]),
        ("git flow feature publish x", ["push git flow ?"]),
        ("git send-email --to 'A <a@example.com>' x.patch", ["message a@example.com"]),
        ("git send-email x.patch", ["message mail ?"]),
        ("git -c alias.up='push -f' up origin a", ["force-push #a"]),
        ("git for-each-repo --config=all push", ["push origin#HEAD ?"]),
        ("git $VERB", ["other git ?"]),
    ],
)
def test_sends(repo, text, expected):
    assert seen(repo, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "git",
        "git -C",
        "git stash push",
        "git help push",
        "git --help push",
        "git push -h",
        "git push -nf",
        "git push --dry origin main",
        "git push . main:other",
        "git push ../bare.git main",
        "git push /tmp/$NAME main",
        "git push file:///srv/bare main",
        "git push http://127.0.0.1:8000/a.git main",
        "git push me@localhost:a.git main",
        "git lfs push --dry-run origin main",
        "git lfs pull",
        "git svn dcommit -n",
        "git send-email --dry-run --to a@example.com x.patch",
        "git subtree split -P push",
        "git -c alias.status=push status",
        "git -c alias.a=b -c alias.b=a a",
    ],
)
def test_passes(repo, text):
    assert seen(repo, text) == []


@pytest.mark.parametrize(
    "url",
    [
        URL,
        "ssh://git@GIT.example.com:22/acme/widgets.git/",
        "https://me:secret@git.example.com/acme/widgets",
        "git.example.com:/acme/other/../widgets",
    ],
)
def test_each_spelling_is_one_destination(repo, url):
    assert seen(repo, f"git push {url} main") == ["push #main"]
