"""The routine acts among the MCP tools of GitHub and GitLab."""

from __future__ import annotations

from builder_core.guards.classifier.forge import routine
from builder_core.guards.classifier.send import Send
from builder_core.text import payload

#: A general tool is listed with its method, after a dot.
_TOOLS = {
    "push-branch": "push_files create_or_update_file create_branch",
    "pr-open": "create_pull_request create_merge_request",
    "pr-edit": "update_pull_request update_merge_request",
    "pr-ready": "mark_pull_request_ready_for_review",
    "comment": """
        add_issue_comment add_comment_to_issue update_issue_comment add_comment_to_pending_review
        create_pull_request_review create_and_submit_pull_request_review
        create_pending_pull_request_review submit_pending_pull_request_review
        pull_request_review_write.create pull_request_review_write.submit_pending
        create_note create_issue_note create_merge_request_note create_merge_request_thread
        update_merge_request_note
    """,
    "review-reply": """
        add_reply_to_pull_request_comment reply_to_review_comment
        create_merge_request_discussion_note
    """,
    "resolve-thread": """
        resolve_review_thread unresolve_review_thread resolve_merge_request_thread
        pull_request_review_write.resolve_thread pull_request_review_write.unresolve_thread
    """,
    "ci-rerun": """
        rerun_workflow_run rerun_failed_jobs retry_pipeline retry_pipeline_job
        actions_run_trigger.rerun_workflow_run actions_run_trigger.rerun_failed_jobs
    """,
}
_CLIENTS = {"github": "gh", "gitlab": "glab"}
_PATH_FIELDS = ("repository_full_name", "repo_full_name", "project_id", "project_path", "id")


def mark(send: Send, fields: dict[str, object], cwd: str | None) -> Send:
    """The tool's name can start with its server's, as the send's destination does."""
    name = send.destination.lower().replace("-", "_").replace("/", "_")
    forge = next((forge for forge in _CLIENTS if forge in name), None)
    if forge is None:
        return send
    method = payload.text(fields, "method")
    name += f".{method}" if method else ""
    acts = (act for act, tools in _TOOLS.items() for t in tools.split() if name.endswith("_" + t))
    act = "" if routine.decides(fields) or fields.get("target_project_id") else next(acts, "")
    if act == "push-branch":
        send.branch = payload.text(fields, "branch").removeprefix("refs/heads/")
        is_plain = send.branch and not send.branch.startswith(("refs/", "heads/", "tags/", "HEAD"))
        act = act if is_plain else ""
    return routine.mark(send, act, _place(forge, act, fields, cwd), routine.texts_in(fields))


def _place(forge: str, act: str, fields: dict[str, object], cwd: str | None) -> str:
    path = "/".join(filter(None, (payload.text(fields, "owner"), payload.text(fields, "repo"))))
    path = path or next((str(fields[key]) for key in _PATH_FIELDS if fields.get(key)), "")
    path = path.replace("%2F", "/").replace("%2f", "/")
    if "/" not in path:
        is_by_id = act == "resolve-thread" and not path
        return routine.folder_place(_CLIENTS[forge], cwd) if is_by_id else ""
    # Only the server's settings say which host it serves. A company's own is likely the folder's.
    here = routine.folder_place(_CLIENTS[forge], cwd)
    host, _, own = here.partition("/")
    is_rival = host.removesuffix(".com") in _CLIENTS.keys() - {forge}
    return here if own.lower() == path.lower() and not is_rival else f"{forge}.com/{path}"
