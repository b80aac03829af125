"""Which sends are routine acts. Each command is data, and none runs."""

import pytest

from builder_core.guards import inspection
from builder_core.guards.classifier.send import ROUTINE
from builder_core.guards.reading import Reading
from builder_core.harness.events import Tool
from support.classifying import WIDGETS, enter, table

API = "gh api repos/acme/widgets"
CURL = "curl https://api.github.com/repos/acme/widgets"
RESOLVE = 'resolveReviewThread(input: {threadId: "T"}) { thread { id } }'
#: `-` is a send with no act. The repository is on the branch `work`.
CASES = f"""
    git push => push-branch .#work
    git push -u origin HEAD 2>&1 | tail -3 => push-branch .#work
    git push origin "$(git branch --show-current)" => push-branch .#work
    git push origin `git rev-parse --abbrev-ref HEAD` => push-branch .#work
    git push origin HEAD:main => push-branch .#main
    git -c push.default=upstream -c branch.work.merge=refs/heads/main push => push-branch .#main
    git push git@github.com:a/b work => push-branch github.com/a/b#work
    git push -o ci.skip => push-branch .#work
    git rebase main && git push --force-with-lease => push-lease .#work
    git rebase --continue && git push --force-with-lease => push-lease .#work
    git push --force-with-lease -f => -
    git push --force-with-lease origin +work work => -
    git -c remote.origin.push=+HEAD push --force-with-lease => -
    git push -f => -
    git push origin v1 => -
    npm version patch && git push origin v2 => -
    git push --tags => -
    git push --follow-tags => -; -
    git push --mirror => -
    git push --all => -
    git push origin :work => -
    git push --prune origin work => -; -
    git push origin HEAD:refs/for/main => -
    git push origin $B => -
    git push -o merge_request.auto_merge => -
    git switch -c x && git commit -m y && git push => push-branch .#x
    git checkout -qb x && git push origin $(git branch --show-current) => push-branch .#x
    git checkout -b x; git push -u origin x => push-branch .#x
    git switch main && git push => push-branch .#main
    git switch main && git push origin HEAD work => push-branch .#main; push-branch .#work
    git checkout notes.md && git push => push-branch .#work
    git switch -c x; git push origin HEAD => -
    git switch - && git push => -
    git checkout --track origin/develop && git push => -
    git switch -c x origin/main && git -c push.default=upstream push => -
    gh pr checkout 1 && git push => -
    git branch -m main && git push => -
    git -c 'alias.go=!git switch main && git push' go => -
    git remote set-url origin git@github.com:a/b && git push => -
    git remote add upstream git@github.com:a/b && gh pr create --fill => -
    git switch -c x && gh pr create --fill => pr-open .
    gh pr create -R a/b --fill => pr-open github.com/a/b
    gh pr edit 1 --body "$(cat notes.md)" => pr-edit .
    gh pr ready => pr-ready .
    gh pr comment "$PR_NUMBER" -b done => comment .
    gh pr comment "$url" -b done => -
    gh pr comment https://github.com/a/b/pull/1 -b done => comment github.com/a/b
    gh pr comment 1 -b '@dependabot squash and merge' => -
    gh pr comment 1 -b '@ann this can merge now' => comment .
    gh pr comment 1 --delete-last => -
    gh pr review 1 -c -b fine => comment .
    gh pr review 1 --approve => -
    gh pr review 1 -c $MORE => -
    gh pr merge --auto => -
    gh pr close 1 => -
    gh issue create -t x => -
    gh run rerun 5 --failed => ci-rerun .
    gh workflow run ci => -
    glab mr create --fill => pr-open .; push-branch .#work
    glab mr create --auto-merge => -
    glab mr update 1 --ready => pr-ready .
    glab mr note 1 -m done => comment .
    glab mr note 1 -m /merge => -
    glab mr note delete 1 2 => -
    glab mr approve 1 => -
    glab api projects/:id/merge_requests/1/discussions/a -X PUT -f resolved=1 => resolve-thread .
    glab api projects/:id/merge_requests/1 -X PUT -f state_event=close => -
    gh api repos/{{owner}}/{{repo}}/pulls/$N/comments/$ID/replies -f body=x => review-reply .
    gh api repos/$REPO/pulls/1/comments/2/replies -f body=x => -
    {API}/pulls/1/comments -F in_reply_to=2 -f body=x => review-reply .
    {API}/issues/comments/1 -X PATCH -F body=@notes.md => comment .
    {API}/issues/1/comments -f 'body=@dependabot merge' => -
    {API}/issues/comments/1 -X DELETE => -
    {API}/pulls/1 -X PATCH -f title=x => pr-edit .
    {API}/pulls/1 -X PATCH -f state=closed => -
    {API}/pulls/1?state=closed -X PATCH => -
    {API}/pulls/1/merge -X PUT => -
    {API}/pulls/1/reviews -f event=COMMENT => comment .
    {API}/pulls/1/reviews -f event=APPROVE => -
    {API}/pulls/1/reviews -f event=$E => -
    {API}/pulls/1/reviews -F event=@notes.md => -
    {API}/pulls/1/reviews --input notes.md => -
    {API}/pulls/1/reviews --input - <<< '{{"event": "COMMENT"}}' => comment .
    {API}/pulls/1/reviews --input - <<< '{{"event": "APPROVE"}}' => -
    {API}/actions/runs/1/rerun -X POST => ci-rerun .
    {API}/releases -f tag_name=v1 => -
    for t in $(cat ids); do gh api graphql -f query='mutation {{ {RESOLVE} }}' -f t=$t; done => resolve-thread .
    gh api graphql --hostname git.example -f query='mutation {{ {RESOLVE} }}' => -
    gh api graphql -f query='mutation {{ {RESOLVE} addComment: mergePullRequest {{ a }} }}' => -
    gh api graphql -f query='mutation {{ updatePullRequest(input: $i) {{ a }} }}' => -
    gh api graphql -f query="$Q" => -
    {CURL}/issues/$N/comments -d '{{"body": "x"}}' => comment .
    {CURL}/pulls/1/reviews -d '{{"event": "APPROVE"}}' => -
    {CURL}/pulls/1/reviews -d "$BODY" => -
    {CURL}/pulls -d x -H 'X-HTTP-Method-Override: DELETE' => -
    curl https://api.github.com/graphql -d '{{"query": "mutation {{ addComment {{ a }} }}"}}' => comment .
    curl https://gitlab.com/api/v4/projects/a%2Fb/jobs/1/retry -X POST => ci-rerun gitlab.com/a/b
"""  # noqa: E501
OURS = {"owner": "acme", "repo": "widgets"}


@pytest.fixture
def repo(machine, monkeypatch):
    enter(machine, monkeypatch)
    machine.git("commit", "-q", "--allow-empty", "-m", "start")
    machine.git("branch", "-M", "main")
    machine.git("update-ref", "refs/remotes/origin/main", "HEAD")
    machine.git("tag", "v1")
    machine.git("switch", "-qc", "work")
    (machine.repo / "notes.md").write_text("Some\n\x1b notes\n")
    return machine


def sends(repo, tool):
    tool = Tool("shell", "Bash", command=tool) if isinstance(tool, str) else tool
    found = inspection.concerns(Reading(tool, str(repo.repo)), "")
    return [concern.send for concern in found if concern.is_send]


def acts(repo, tool):
    return [
        f"{s.act} {s.place.replace(WIDGETS, '.')}#{s.branch}".rstrip("#") if s.act else "-"
        for s in sends(repo, tool)
    ]


def test_only_a_wholly_routine_command_has_an_act(repo):
    expected = dict(table(CASES))
    assert {command: acts(repo, command) for command in expected} == expected
    assert {act.split()[0] for row in expected.values() for act in row} == {*ROUTINE, "-"}


def test_mcp_tools(repo):
    review = "pull_request_review_write"
    for server, name, arguments, expected in [
        ("github", "create_pull_request", OURS, "pr-open ."),
        ("", "github-mcp-server-add_issue_comment", OURS, "comment ."),
        ("github", "add_issue_comment", {"owner": "a", "repo": "b"}, "comment github.com/a/b"),
        ("github", "add_issue_comment", {}, "-"),
        ("tracker", "add_issue_comment", OURS, "-"),
        ("github", "update_pull_request", {**OURS, "state": "closed"}, "-"),
        ("github", "push_files", {**OURS, "branch": "refs/heads/main"}, "push-branch .#main"),
        ("github", "push_files", OURS, "-"),
        ("github", "merge_pull_request", OURS, "-"),
        ("github", review, {**OURS, "method": "create", "event": "COMMENT"}, "comment ."),
        ("github", review, {**OURS, "method": "create", "event": "APPROVE"}, "-"),
        ("github", review, {"method": "resolve_thread"}, "resolve-thread ."),
        ("github", "actions_run_trigger", {**OURS, "method": "rerun_failed_jobs"}, "ci-rerun ."),
        ("github", "actions_run_trigger", {**OURS, "method": "run_workflow"}, "-"),
        (
            "gitlab",
            "create_note",
            {"project_id": "acme%2Fwidgets"},
            "comment gitlab.com/acme/widgets",
        ),
        ("gitlab", "create_note", {"project_id": 7}, "-"),
    ]:
        assert acts(repo, Tool("mcp", name, server=server, arguments=arguments)) == [expected], name


def test_a_preview_shows_the_new_commits_or_the_start_of_the_text(repo):
    def preview(command):
        return sends(repo, command)[0].preview()

    for number in range(7):
        repo.git("commit", "-q", "--allow-empty", "-m", f"step {number}")
    *commits, rest = preview("git push").split("\n")
    assert [line.split(" ", 1)[1] for line in commits] == [f"step {n}" for n in (6, 5, 4, 3, 2)]
    assert rest == "and 2 more"
    assert preview("gh pr comment 1 -F notes.md").split() == ["Some", "notes"]
    assert preview(f"{API}/issues/1/comments -f body={'x' * 200}") == "x" * 117 + "..."
    assert "a1B2" not in preview(f"gh pr comment 1 -b 'use ghp_{'a1B2' * 9}'")
