"""The `api` verb of the code hosts' clients."""

from __future__ import annotations

from builder_core.guards.classifier import arguments, hosts
from builder_core.guards.classifier.http import reads
from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.guards.classifier.forge.call import Call
    from builder_core.guards.classifier.forge.place import Place

_TYPED = ("-F", "--field", "--form")
_FIELDS = ("-f", "--raw-field", *_TYPED)
_TOPICS = ("issues", "pulls", "merge_requests", "comments")
#: The parts of a path under an issue or a pull request that only hold talk about it.
_TALK = """
    comments replies reviews events reactions labels assignees requested_reviewers lock sub_issues
    notes discussions draft_notes award_emoji approve unapprove subscribe unsubscribe links"""
_TALK_MUTATIONS = """
    addComment updateIssueComment createIssue updateIssue closeIssue reopenIssue addSubIssue
    createPullRequest updatePullRequest closePullRequest reopenPullRequest requestReviews
    markPullRequestReadyForReview convertPullRequestToDraft addPullRequestReview
    addPullRequestReviewComment addPullRequestReviewThread addPullRequestReviewThreadReply
    submitPullRequestReview updatePullRequestReview updatePullRequestReviewComment
    resolveReviewThread unresolveReviewThread addReaction removeReaction addLabelsToLabelable
    removeLabelsFromLabelable addAssigneesToAssignable createDiscussion addDiscussionComment
    createNote updateNote mergeRequestCreate discussionToggleResolve"""
_PLACEHOLDERS = ("{owner}", "{repo}", ":owner", ":repo", ":id", ":fullpath", ":namespace", ":group")


def sends(call: Call) -> list[Send]:
    options = call.options
    inputs = options.values("--input", *(("-d", "--data") if call.program == "tea" else ()))
    implied = "POST" if inputs or options.has(*_FIELDS) else "GET"
    method = (options.value("-X", "--method") or implied).upper()
    if method in reads.READ_METHODS or not options.operands:
        return []
    endpoint = options.operands[0]
    server, path = hosts.split_url(endpoint) if "://" in endpoint else ("", endpoint)
    parts = [part for part in path.partition("?")[0].split("/") if part]
    if parts[:1] == ["api"]:
        parts = parts[2:] if parts[1:2] in (["v1"], ["v3"], ["v4"]) else parts[1:]
    if parts[:1] == ["markdown"] or parts[-2:] in (["releases", "generate-notes"], ["ci", "lint"]):
        return []
    is_talk = False
    queries = _queries(call, inputs) if parts == ["graphql"] else []
    if parts == ["graphql"]:
        called = [reads.mutations(query) for query in queries] or [None]
        if all(fields == [] for fields in called):
            return []
        talk = set(_TALK_MUTATIONS.split())
        is_talk = all(fields is not None and talk.issuperset(fields) for fields in called)
    place, tail = _place(call, server, parts)
    if place.is_local:
        return []
    is_talk |= method in ("POST", "PATCH", "PUT") and _is_talk(tail)
    typed = [(field, field.partition("=")[2]) for field in options.values(*_TYPED)]
    names = inputs + [type(field)(value[1:]) for field, value in typed if value.startswith("@")]
    send = Send(
        "forge" if is_talk else "forge-admin",
        place.name,
        f"{call.program} api makes a request that writes",
        exact=place.exact and ".." not in parts,
        files=arguments.body_files(call.command, names),
    )
    from builder_core.guards.classifier.forge import place as forge_place
    from builder_core.guards.classifier.forge import routine

    fields, is_whole = _fields(call, inputs)
    texts = routine.file_texts(call.command, names[len(inputs) :]) + routine.texts_in(fields)
    if queries:
        act, here = routine.of_documents(queries), forge_place.current(call)
        is_certain = here.exact and here.name.split("/")[0] == place.name.split("/")[0]
        where = here.name if is_certain else ""
    else:
        act = routine.of_request(method, tail, fields, is_whole=is_whole and "?" not in endpoint)
        where = place.name if send.exact and tail else ""
    is_plain = len(options.operands) == 1 and not any(
        "method" in header.lower() for header in options.values("-H", "--header")
    )
    return [routine.mark(send, act if is_plain else "", where, texts)]


def _fields(call: Call, inputs: list[str]) -> tuple[dict[str, object], bool]:
    """The fields of the request, and whether the command itself shows them all."""
    from builder_core.guards.classifier.forge import routine

    pairs = (field.partition("=") for field in call.options.values(*_FIELDS))
    fields: dict[str, object] = {name: value for name, _, value in pairs}
    if not inputs:
        return fields, True
    body = routine.json_fields(routine.file_texts(call.command, inputs[-1:])[0])
    is_shown = inputs[-1] in arguments.STDIN and call.command.stdin is not None
    return {**fields, **(body or {})}, is_shown and body is not None


def _queries(call: Call, inputs: list[str]) -> list[str]:
    command = call.command
    found: list[str] = []
    for name, field in call.options.pairs:
        if name in _FIELDS and field and field.startswith("query="):
            is_file = name in _TYPED and field.startswith("query=@") and len(found) < 5
            path = type(field)(field[7:])
            text = arguments.file_text(command, path, command.cwd) if is_file else field[6:]
            found.append(text or "")
    for name in inputs[-1:]:
        found += reads.json_queries(arguments.file_text(command, name, command.cwd) or "")
    return found


def _place(call: Call, server: str, parts: list[str]) -> tuple[Place, list[str]]:
    """Where the request goes, and the part of its path inside a repository."""
    from builder_core.guards.classifier.forge import place as forge_place

    size = {"repos": 3, "projects": 2}.get(parts[0], 0) if parts else 0
    name = [part.replace("%2F", "/").replace("%2f", "/") for part in parts[1:size]]
    tail = parts[size:] if size else []
    if any(part in _PLACEHOLDERS for part in name):
        here = forge_place.current(call)
        if all(part in _PLACEHOLDERS for part in name):
            return here, tail
        known = here.name.split("/")
        filled = (k if n in _PLACEHOLDERS else n for n, k in zip(name, [*known[1:], "", ""]))
        return forge_place.Place("/".join([known[0], *filled]), here.exact), tail
    path = "/".join(name) if "/" in "/".join(name) else "/".join(parts[:2])
    # A mutation names its repository by an id that builder cannot read.
    path = Word(path) if path == "graphql" or any(mark in path for mark in "$`{") else path
    if not server:
        return forge_place.under_host(call, path), tail
    server = "github.com" if server in ("api.github.com", "uploads.github.com") else server
    return forge_place.Place(f"{server}/{path}", "$" not in server and type(path) is str), tail


def _is_talk(tail: list[str]) -> bool:
    if tail[:1] == ["commits"]:
        return tail[2:] == ["comments"]
    if not tail or tail[0] not in _TOPICS or ".." in tail:
        return False
    return len(tail) < 3 or tail[1] == "comments" or tail[2] in _TALK.split()
