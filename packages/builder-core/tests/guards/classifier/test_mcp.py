"""MCP tools, by name and by arguments."""

import pytest

from builder_core.guards.classifier.classify import of_mcp

WRITES = """
    github/merge_pull_request github/request_copilot_review github/mark_all_notifications_read
    github/run_workflow github/create_or_update_file github/pull_request_review_write
    slack/chat.postMessage slack/conversations_add_message x/post_status x/post_tweet
    linear/save_issue sentry/update_issue stripe/create_refund calendar/respond-to-event
    drive/share_file gdrive/uploadFile supabase/apply_migration k8s/pods_delete git/git_push
    acme/find_and_replace acme/add_list_item trello/update_list vercel/deploy_to_vercel
    ci/trigger_build acme/comment_on_issue acme/set_status acme/send_log
"""
READS = """
    github/get_pull_request github/list_workflow_runs github/get_latest_release acme/release_list
    github/list_commits acme/getPostComments context7/resolve-library-id acme/deployment_status
    slack/conversations_history slack/conversations.replies k8s/pods_log acme/workflow_run_get
    git/git_commit serena/replace_symbol_body code-graph/delete_project filesystem/move_file
    playwright/browser_click chrome-devtools/new_page acme/whoami acme/list_merge_requests
    acme/run_query acme/issue_comment_list acme/weather acme/check_run_status
"""


@pytest.mark.parametrize("name", WRITES.split() + READS.split())
def test_the_verb_decides_with_or_without_a_server(name):
    server, tool = name.split("/")
    writes = name in WRITES.split()
    assert [send.destination for send in of_mcp(server, tool, {})] == [name] * writes
    if server not in ("code-graph", "acme"):
        assert bool(of_mcp("", f"{server}_{tool}", {})) == writes


@pytest.mark.parametrize(
    ("tool", "arguments", "writes"),
    [
        ("execute_sql", {"query": "SELECT 'drop' FROM a"}, False),
        ("execute_sql", {"query": "select 1; drop table a"}, True),
        ("execute_sql", {}, True),
        ("query", {"sql": "UPDATE a SET b = 1"}, True),
        ("query", {"query": "how are refunds made"}, False),
        ("search", {"query": "delete from"}, False),
        ("graphql", {"query": "mutation { a }"}, True),
        ("graphql", {"query": "query { a }"}, False),
        ("request", {"method": "POST", "url": "https://api.example.com"}, True),
        ("request", {"method": "POST", "url": "http://localhost:80"}, False),
        ("send_request", {"method": "GET", "url": "https://api.example.com"}, False),
        ("manage_dns", {"action": "list"}, False),
        ("dns", {"action": "delete"}, True),
        ("call_aws", {"cli_command": "aws s3 rm s3://a/b"}, True),
        ("call_aws", {"cli_command": "aws s3 ls"}, False),
        ("", {"sql": 1, "method": [], "url": None}, False),
    ],
)
def test_the_arguments_decide_for_a_general_tool(tool, arguments, writes):
    assert bool(of_mcp("acme", tool, arguments)) == writes
