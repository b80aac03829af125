"""One write to something off this machine."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from builder_core.guards.classifier.git.push import Push

#: Rules store these names, so a released name never changes.
KINDS = {
    "push": "add commits or a tag to a git remote",
    "force-push": "rewrite history on a git remote",
    "push-delete": "delete a branch or a tag on a git remote",
    "forge": "write an issue, pull request, comment or review on a code host",
    "forge-admin": "merge, release, delete, run workflows or change a code host",
    "http": "make an HTTP request that writes",
    "publish": "publish or change a package or an image",
    "cloud": "deploy, or change a cloud service or a cluster",
    "remote": "run a command on another machine",
    "copy": "copy files to another machine or to a storage service",
    "message": "send mail or a chat message",
    "database": "write to a database on another machine",
    "mcp": "call an MCP tool that writes",
    "review": "show code to another vendor's model, for `builder ticket review`",
    "self-review": "show code to the writer's own vendor, for `--same-vendor`",
    "other": "run a program whose name or verb says that it sends",
    "destroy": "destroy work on this machine that builder cannot save",
}
#: One destination of these kinds takes both a harmless write and a ruinous one, such as
#: `terraform apply` and `terraform destroy`. So a rule can also name the arguments, after a #.
BY_ARGUMENTS = ("forge-admin", "publish", "cloud", "remote", "database", "other", "destroy")
PUSHES = ("push", "force-push", "push-delete")
#: The acts of everyday work on a repository, each with its plain words.
ROUTINE = {
    "push-branch": "push a branch",
    "push-lease": "push a branch with --force-with-lease",
    "pr-open": "open a pull request",
    "pr-edit": "edit a pull request",
    "pr-ready": "mark a pull request as ready",
    "comment": "post a comment",
    "review-reply": "reply to a review",
    "resolve-thread": "resolve a review thread",
    "ci-rerun": "run CI again",
}


class Send:
    def __init__(
        self,
        kind: str,
        destination: str,
        why: str,
        *,
        exact: bool = True,
        texts: tuple[str, ...] = (),
        files: tuple[str, ...] = (),
        act: str = "",
        place: str = "",
        branch: str = "",
        preview: Callable[[], str] | None = None,
        push: Push | None = None,
    ) -> None:
        self.kind = kind
        #: One spelling for one place, with no credentials. Rules match it.
        self.destination = destination
        #: Why this is a send, in a few words: "curl -d makes a POST request".
        self.why = why
        #: False when the destination is a guess, or holds a value that builder cannot see.
        #: No narrow rule covers such a send.
        self.exact = exact
        #: Outgoing text that the words of the command do not show, such as commit messages.
        self.texts = texts
        #: Absolute paths of files whose text goes out, such as a body file.
        self.files = files
        #: A key of `ROUTINE`, if the send does nothing else. Its place and its branch are then
        #: certain, even where `exact` is False for a value such as a pull request's number.
        self.act = act
        #: The repository that it writes to: host/owner/name, or a local path.
        self.place = place
        #: The branch that a push writes.
        self.branch = branch
        #: Gives the commits of a push, or the start of a comment. It can start git.
        self.preview = preview
        #: The git push that makes this send. It knows which commits go out.
        self.push = push
