"""`builder ticket start`: claim a ticket, and give it a branch and a worktree."""

from __future__ import annotations

import argparse
import os
import time
from typing import NamedTuple

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.guards import permit
from builder_core.presence import sessions
from builder_core.system import files, git
from builder_core.system.repository import Repository
from builder_core.text import times
from builder_core.tickets import (
    claims,
    criteria,
    launch,
    names,
    owners,
    ports,
    preparing,
    remote_claim,
    worktree,
)
from builder_core.tickets.claims import Ticket
from builder_core.tickets.commits import commit_of


class Request(NamedTuple):
    id: str
    base: str
    brief: str | None
    issue: int | None
    remote: str | None
    take_over: bool
    said_yes: bool
    branch: str | None = None


def _base(repo: Repository, name: str) -> dict[str, object]:
    commit = commit_of(repo.root, name)
    if commit is None:
        is_shallow = os.path.exists(os.path.join(repo.common_folder, "shallow"))
        raise BuilderError(
            f"The base {name!r} is no commit in this {'shallow clone' if is_shallow else 'clone'}.",
            "Check its name with `git branch --all`, or fetch it"
            + (" and its history with `git fetch --unshallow REMOTE REF`." if is_shallow else "."),
            wrong_call=True,
        )
    # HEAD means another branch in each worktree, so a clean needs the full name.
    full = git.run(repo.root, "rev-parse", "--verify", "--symbolic-full-name", name).out.strip()
    full_name = full if full.startswith("refs/") else None
    return {"base_ref": name, "base": commit, "base_full_name": full_name}


def _criteria(request: Request, cwd: str) -> dict[str, object]:
    if request.brief is not None:
        return {**criteria.of_brief(request.brief), "brief": os.path.abspath(request.brief)}
    if request.issue:
        return {**criteria.of_issue(request.issue, cwd), "issue": request.issue}
    return {}


def _need_free_branch(repo: Repository, branch: str) -> None:
    is_valid = git.run(repo.root, "check-ref-format", "--branch", branch).out == f"{branch}\n"
    if not is_valid or branch == "@" or branch.startswith("refs/"):
        cause = f"git does not take {branch!r} as the name of a branch."
        raise BuilderError(cause, "Give a name such as feat/export.", wrong_call=True)
    listing = git.output(repo.root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    claimed = {ticket.branch: ticket.id for ticket in claims.every(repo)}
    for other in (*claimed, *listing.splitlines()):
        # git cannot have both `a` and `a/b`, and many disks do not tell letter cases apart.
        shorter, longer = sorted((f"{other}/".lower(), f"{branch}/".lower()), key=len)
        if longer.startswith(shorter) and other in claimed:
            cause = f"The branch {other} is in the way, and ticket {claimed[other]} claims it."
            raise BuilderError(cause, "Give another name with --branch.")
        if longer.startswith(shorter):
            raise BuilderError(
                f"The branch {other} is in the way, and no ticket claims it.",
                f"Rename it with `git branch -m {other} NEW`, or give another name with --branch.",
            )


def _new(repo: Repository, id: str, branch: str, base: dict[str, object]) -> Ticket:
    fields = {
        "id": id,
        "branch": branch,
        "worktree": names.worktree(repo, id),
        **base,
        "criteria": [],
        "state": claims.STARTING,
        "started": times.to_rfc3339(time.time()),
    }
    ticket = Ticket(repo, names.claim_path(repo, id), fields)
    _need_free_branch(repo, branch)
    if files.names(ticket.worktree) or os.path.isfile(ticket.worktree):
        cause = f"{ticket.worktree} is in the way, and no ticket claims it."
        raise BuilderError(cause, "Move it aside, or give another id.")
    os.makedirs(os.path.dirname(ticket.worktree), exist_ok=True)
    files.remove(ticket.writer_path)
    return ticket


def _need_free(ticket: Ticket, request: Request, own: tuple[str, str] | None) -> None:
    if ticket.id != request.id.strip():
        raise BuilderError(
            f"Ticket {ticket.id} is already claimed, and {request.id!r} is another spelling of it.",
            "Use the first spelling, or give another id.",
        )
    if request.branch not in (None, ticket.branch):
        cause = f"Ticket {ticket.id} is already claimed, with the branch {ticket.branch}."
        raise BuilderError(cause, "Leave --branch out, or give another id.")
    remote = remote_claim.remote_of(ticket)
    is_unfinished = ticket.state == claims.STARTING
    if remote and request.remote != remote and (is_unfinished or request.remote):
        cause = f"Ticket {ticket.id} began with a claim on {remote}."
        raise BuilderError(cause, f"Run this command with `--remote {remote}`.")
    if is_unfinished:  # the lock was free, so that start has died
        return
    claimed = f"Ticket {ticket.id} is already claimed"
    for owner in owners.of(ticket):
        if owner.live is not False and (owner.harness, owner.session) != own:
            raise BuilderError(
                f"{claimed} by {owner}.",
                "Take another ticket. `--take-over` works only after that session ends.",
            )
    if not request.take_over:
        raise BuilderError(
            f"{claimed}, and no other live session holds it. Its worktree is {ticket.worktree}.",
            "Add `--take-over` to go on with the work that is there.",
        )


def _claim_remotely(ticket: Ticket, remote: str, before: Ticket | None) -> Ticket:
    if not remote_claim.remote_of(ticket):
        token = remote_claim.token(ticket.repo.root, ticket.id)
        ticket = ticket.save(remote=remote, remote_commit=token)
    try:
        remote_claim.take(ticket)
    except remote_claim.RefusedError:
        if before:
            before.save()
        else:
            files.remove(ticket.path)
        raise
    return ticket


def start(request: Request, cwd: str) -> tuple[Ticket, bool]:
    """The open ticket, and whether its claim was there before."""
    id, repo = names.checked(request.id), claims.repository_at(cwd)
    base = _base(repo, request.base)
    if request.remote is not None and not remote_claim.is_known(repo.root, request.remote):
        cause = f"This repository has no remote {request.remote!r}."
        raise BuilderError(cause, "`git remote` lists them.", wrong_call=True)
    claims.need_git_write(repo, "ticket start")
    wanted, own = _criteria(request, cwd), sessions.own()
    if request.remote:
        sends = remote_claim.sends_of_claim(id, request.remote, cwd)
        permit.require(sends, cwd, said_yes=request.said_yes)
    with worktree.held(repo):
        before = names.claimed(repo, id)
        if before:
            _need_free(before, request, own)
        branch = names.branch(id) if request.branch is None else request.branch
        ticket = before or _new(repo, id, branch, base).save(**wanted)
        if request.remote:
            ticket = _claim_remotely(ticket, request.remote, before)
        if before and (moved := worktree.moved_to(ticket)):
            ticket = ticket.save(worktree=moved)
        if not worktree.is_there(ticket) and "setup" in ticket.fields:
            ticket = ticket.save(setup=preparing.BEGUN)  # what it made has gone with the folder
        worktree.ensure(ticket)
        wanted["port"] = ticket.fields.get("port") or ports.free(ticket)
        if ticket.writer() != own:
            files.remove(ticket.writer_path)
        ticket = ticket.save(**wanted, state=claims.OPEN, claimed_by=owners.as_field(own))
    return ticket, before is not None


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="put it last, after --, if it starts with a dash")
    parser.add_argument("--base", required=True, metavar="REF", help="where the branch starts")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--brief", metavar="FILE", help="take the ticket from this file")
    source.add_argument("--issue", type=output.count, metavar="N", help="or from a GitHub issue")
    parser.add_argument("--branch", metavar="NAME", help="default: ticket/ID")
    parser.add_argument("--launch", metavar="HARNESS", help="start that agent on the ticket")
    parser.add_argument("--remote", metavar="NAME", help="also claim it on this git remote")
    parser.add_argument("--take-over", action="store_true", help="go on with a dead owner's work")
    parser.add_argument("--yes", action="store_true", help="allow the send, in your own terminal")
    output.add_json(parser)


def run(options: argparse.Namespace) -> int:
    request = Request(
        id=options.id,
        base=options.base,
        brief=options.brief,
        issue=options.issue,
        remote=options.remote,
        take_over=options.take_over,
        said_yes=options.yes,
        branch=options.branch,
    )
    agent = None if options.launch is None else launch.find(options.launch)
    ticket, was_there = start(request, os.getcwd())
    try:
        prepared = preparing.prepare(ticket)
    except BuilderError as error:
        again = "To run this command again, add --take-over."
        raise BuilderError(error.cause, f"{error.fix} {again}") from error
    cause = None
    if not ticket.criteria:
        has_source = "brief" in ticket.fields or "issue" in ticket.fields
        cause = "the brief has no list items" if has_source else "no brief or issue was given"
    fields = {
        **{key: ticket.fields.get(key) for key in ("id", "branch", "worktree", "state", "remote")},
        "base_ref": ticket.base_ref,
        "base": ticket.base,
        "resumed": was_there,
        "criteria": ticket.criteria,
        "criteria_cause": cause,
        **{key: ticket.fields.get(key) for key in ("title", "port")},
        **prepared._asdict(),
    }
    if not cause:
        about = "Criteria:"
    elif ticket.fields.get("title") or ticket.fields.get("body"):
        about = "It has no list of criteria, so the writer and the reviewer go by its text."
    else:
        about = (
            f"It has no acceptance criteria: {cause}. To add them, run this command again with "
            "`--take-over --brief FILE`."
        )
    lines = [
        f"Ticket {ticket.id} is open" + (", with its earlier base and work." if was_there else "."),
        *([f"Title: {fields['title']}"] if fields["title"] else []),
        f"Worktree: {ticket.worktree}",
        f"Branch: {ticket.branch}, from {ticket.base_ref} at {ticket.base[:12]}",
        f"Port: {fields['port'] or 'none is free'} (BUILDER_PORT)",
        about,
        *(f"  {number}. {text}" for number, text in enumerate(ticket.criteria, 1)),
        *prepared.lines(),
    ]
    output.report(options, fields, "\n".join(lines))
    if agent:
        launch.start(ticket, agent, prepared.notes)
    return 0
