"""The clients of code hosts. Each command is data, and none runs."""

import pytest

from builder_core.guards.classifier.forge import verbs as forge
from support.classifying import enter, last, odd_commands, seen, table

CASES = """
    gh pr create --fill => forge .
    gh pr new -t x -b '- has -h and -w' => forge .
    gh pr create --body --help => forge .
    gh pr create --dry-run => forge .
    gh pr create --web=false => forge .
    gh pr review 1 --comment -R a/b => forge github.com/a/b
    gh pr merge 1 -sd -R=a/b => forge-admin github.com/a/b
    gh pr close 1 -d => forge-admin .
    gh pr update-branch => forge-admin .
    gh -R Git.example/a/b issue close 1 => forge git.example/a/b
    GH_REPO=a/b gh issue reopen 1 => forge github.com/a/b
    gh issue comment https://github.com/a/b/issues/1 -b x => forge github.com/a/b
    gh issue comment 1 -b https://github.com/a/b/issues/1 => forge .
    gh issue close "$N" => forge . ?
    gh issue create -R "$R" => forge github.com/$R ?
    gh issue delete 1 => forge-admin .
    gh issue develop 1 => forge-admin .
    gh repo delete a/b --yes => forge-admin github.com/a/b
    gh repo edit -h https://example.com => forge-admin .
    gh repo create tool --private => forge-admin github.com/tool ?
    gh repo sync a/b => forge-admin github.com/a/b
    gh repo deploy-key add key.pub => forge-admin .
    gh secret set A -o acme => forge-admin github.com/acme
    gh gist create -w a.md => forge-admin github.com/gists
    gh label clone a/b => forge-admin .
    gh run rerun 1 => forge-admin .
    gh project item-add 1 --owner acme => forge-admin github.com/acme
    gh cs ssh -c box -- make => remote github.com/user
    gh sub-issue add 1 2 => forge-admin .
    gh api repos/a/b/issues/1/comments -f body=x => forge github.com/a/b
    gh api -XPATCH 'repos/{owner}/{repo}/pulls/1' => forge .
    gh api -X PATCH 'repos/{owner}/other' => forge-admin github.com/acme/other
    gh api -X PUT /repos/a/b/pulls/1/merge => forge-admin github.com/a/b
    gh api -X PUT repos/a/b/contents/issues --input x => forge-admin github.com/a/b
    gh api -X DELETE https://api.github.com/repos/a/b/issues/comments/1 => forge-admin github.com/a/b
    gh api repos/a/b/issues/../../c/issues -f a=b => forge-admin github.com/a/b ?
    gh api --hostname git.example user/repos -f name=x => forge-admin git.example/user/repos
    gh api graphql -f query='mutation { a: addComment(input: {}) { id } }' => forge github.com/graphql ?
    gh api graphql -f query='mutation { addComment: deleteRef(i: 1) { id } }' => forge-admin github.com/graphql ?
    gh api graphql -f query="$QUERY" => forge-admin github.com/graphql ?
    glab mr create --fill --yes => forge .; push .#main
    glab mr note 1 -m x -R g/sub/p => forge github.com/g/sub/p
    glab mr accept 1 => forge-admin .
    glab ci run => forge-admin .
    glab api projects/:id/merge_requests/1/notes -f body=x => forge .
    glab api --hostname gitlab.com projects/g%2Fp/issues -f title=x => forge gitlab.com/g/p
    hub pull-request -m x => forge .
    hub push origin a => push .#a
    hub fork => forge-admin .
    tea comment 1 hello => forge .
    tea pulls merge 1 => forge-admin .
    gh
    gh --version
    gh pr
    gh pr merge --help
    gh help pr merge
    gh pr create -w
    gh pr create --dry-run --head topic
    gh pr checks --watch
    gh issue list --search create
    gh issue develop --list 1
    gh search issues close
    gh repo sync
    gh repo set-default a/b
    gh repo deploy-key list
    gh repo license view mit
    gh auth login
    gh config set editor vim
    gh alias set x 'pr merge'
    gh extension remove a
    gh secret set A --no-store
    gh codespace ports
    gh dash
    GH_HOST=localhost:8000 gh issue create -R a/b
    gh api -X GET search/issues -f q=x
    gh api markdown -f text=x
    gh api graphql -f query="query { user(login: \\"$WHO\\") { mutation } }"
    glab ci lint
    glab ci trace 1
    glab repo archive
    glab cluster agent list
    hub pr list
    hub issue -s closed
    hub status
    tea issues 12
    tea pr ls
"""  # noqa: E501


@pytest.fixture
def repo(machine, monkeypatch):
    return enter(machine, monkeypatch)


@pytest.mark.parametrize(("text", "expected"), table(CASES))
def test_sends(repo, text, expected):
    assert seen(forge, repo, text) == expected


def test_the_repository_follows_the_clients_order_of_remotes(repo):
    repo.git("remote", "add", "upstream", "https://github.com/big/widgets.git")
    assert seen(forge, repo, "gh pr create") == ["forge github.com/big/widgets"]
    repo.git("config", "remote.origin.gh-resolved", "base")
    assert seen(forge, repo, "gh pr create") == ["forge ."]
    assert seen(forge, repo, f"cd {repo.home}; gh pr create") == ["forge github.com ?"]


@pytest.mark.parametrize(
    "text",
    [
        "gh pr create -F a.md",
        "gh issue comment 1 --body-file - < a.md",
        "gh release edit v1 --notes-file=a.md",
        "gh gist create a.md",
        "gh api repos/a/b/issues -F body=@a.md -f title=@b",
    ],
)
def test_body_files(repo, text):
    (send,) = forge.sends(last(repo, text))
    assert send.files == (str(repo.repo / "a.md"),)


def test_a_query_in_a_file(repo):
    repo.write("q", "# no mutation\nquery { viewer { login } }")
    assert seen(forge, repo, "gh api graphql -F query=@q") == []
    assert seen(forge, repo, "gh api graphql -F query=@missing") != []


def test_aliases(repo):
    text = "aliases:\n  land: pr merge $1 -s\n  up: '!git push'\n  mine: |-\n    pr list\n  a: a\n"
    repo.write(repo.home / ".config/gh/config.yml", text)
    assert seen(forge, repo, "gh land 1 -R a/b") == ["forge-admin github.com/a/b"]
    assert seen(forge, repo, "gh up") == ["push .#main"]
    assert seen(forge, repo, "gh mine") == []
    assert seen(forge, repo, "gh a") == ["other gh ?"]


def test_odd_arguments_never_raise(repo):
    programs = ["gh", "glab", "hub", "tea", "gh api -XPUT", "glab api -fa", "gh pr edit", "gh repo"]
    words = "pr create api graphql repos projects/ repos/{owner} -R -F -f query=@ --input a/b x://"
    for command in odd_commands(programs, words):
        forge.sends(command)
