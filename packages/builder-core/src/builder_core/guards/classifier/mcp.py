"""Judge an MCP tool by its server, its verb and, for a general tool, its arguments."""

from __future__ import annotations

import os

from builder_core.guards.classifier import statements
from builder_core.guards.classifier.call import is_here
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.verbs import READS, SENDS, WRITES, names, parts
from builder_core.harness.events import Tool

#: Words in the name of a server that works on this machine.
_LOCAL = names("""
    filesystem fs file files memory memories sequential sequentialthinking thinking think time git
    sqlite duckdb serena codegraph codebase lsp ide jetbrains vscode xcode xcodebuild xcodebuildmcp
    simulator desktop local localhost obsidian builder repomix calculator blender godot unity
    everything context7 eslint editor repl jupyter taskmaster docker scratchpad
    clipboard gitnexus shadcn ccd
""")
#: Servers with which a desktop app lets its agent work the app itself.
_APPS = ("claude preview", "codex app", "cursor app control")
_SERVICES = names(
    "github gitlab slack google drive dropbox box cloud remote hub s3 sharepoint share"
)
_BROWSERS = names("playwright puppeteer browser chrome devtools selenium firefox browsermcp")
_LOOKS = READS | names("""
    think ask research convert calculate translate whois recall map explore screenshot snapshot
    health geocode locate suggest recommend evaluate
""")
#: Each is a verb at the start of a name, and a noun after another word.
_ALSO_NOUNS = names("""
    run release post comment label tag link pin star schedule commit merge charge refund transfer
    store archive trigger book fork patch power rollout new change pull test log plan check query
    view list status version export filter scan preview push
""")
_ALSO_WRITES = names("open request draft make place order like repost retweet record track log")
#: At the start of a name, these change a thing that a service keeps. Elsewhere they only compute.
_CHANGES_RECORD = names("""
    convert rebase squash cherry minimize unminimize hide unhide block unblock claim delegate split
    upvote downvote bookmark flag clone prioritize triage rerequest
""")
_RECORDS = names("""
    pull pr mr request issue ticket discussion comment draft lead task card thread message user
    commit branch incident channel
""")
_UPLOADS = ("file_path", "file_paths", "local_path", "files")
_VIEWS = names("notes details detail summary metrics analytics insights")
_KEY_WRITES = names("hset hdel lpush rpush lpop rpop sadd srem zadd zrem xadd xdel incr")
_STATEMENTS = ("sql", "query", "statement", "statements", "cypher", "soql")
_QUERIES = names("sql query statement cypher graphql gql soql kql")
_METHODS = names("get head options post put patch delete")


def sends(server: str, tool: str, arguments: dict[str, object]) -> list[Send]:
    words = parts(tool[:200])
    # A harness that gives no server puts its name at the start of the tool's.
    home = parts(server[:200]) or words[:1]
    if server or not (words[:1] == ["browser"] or _ALSO_WRITES.intersection(home)):
        words = [word for word in words if word not in home or word in _LOOKS | WRITES] or words
    url = _text(arguments, "url", "uri", "endpoint", "base_url", "baseUrl")
    if "://" in url and is_here(url) and not {"request", "fetch", "http"}.isdisjoint(words + home):
        return []
    if _BROWSERS.intersection(home) or words[:1] == ["browser"]:
        # A click does not say which page it is on, and most pages that agents drive are local.
        remote = "://" in url and not is_here(url)
        verb = next((word for word in words if remote and word in WRITES - {"new"}), None)
    elif _is_local(home):
        verb = next((word for word in words if word in ("push", "publish", "deploy")), None)
        verb = verb if _verb(words) else None
    else:
        verb = _by_arguments(words, arguments)
    if not verb or any(arguments.get(key) is True for key in ("dry_run", "dryRun")):
        return []
    return [Send("mcp", f"{server}/{tool}" if server else tool, f'"{verb}" says that it writes')]


def built_in(tool: Tool, cwd: str) -> Send:
    """A harness's own tool that its adapter lists as a sender."""
    given = (tool.arguments.get(key) for key in _UPLOADS)
    paths = (path for one in given for path in (one if isinstance(one, list) else [one]))
    files = tuple(os.path.join(cwd, path) for path in paths if isinstance(path, str))
    return Send("mcp", f"{tool.server}/{tool.name}", "this built-in tool sends", files=files)


def _is_local(home: list[str]) -> bool:
    graph = "graph" in home and ("code" in home or "knowledge" in home)
    is_named = graph or " ".join(home) in _APPS or bool(_LOCAL.intersection(home))
    return is_named and not _SERVICES.intersection(home)


def _text(arguments: dict[str, object], *keys: str) -> str:
    for key in keys:
        value = arguments.get(key)
        if isinstance(value, list):
            value = ";".join(item for item in value if isinstance(item, str))
        if isinstance(value, str) and value:
            return value
    return ""


def _by_arguments(words: list[str], arguments: dict[str, object]) -> str | None:
    verb = _verb(words)
    general = verb in (None, "run", "exec", "execute", "invoke", "manage", "send")
    statement = _text(arguments, *_STATEMENTS).strip()
    searches = {"search", "find", "list", "get", "explain", "docs"}.intersection(words)
    if statement and general and not searches and (verb or _QUERIES.intersection(words)):
        first = (parts(statement[:30]) or [""])[0]
        if first == "query" or statement.startswith("{"):
            return None
        is_sql = (verb and "query" not in words) or "sql" in words or first in _SQL
        return (first or "sql") if is_sql and not statements.sql_reads(statement) else None
    method = _text(arguments, "method", "http_method", "httpMethod", "action", "operation")
    method_words = parts(method[:100])
    if method_words and general and not (verb is None and searches):
        if method.lower() in _METHODS:
            return None if method.lower() in ("get", "head", "options") else method.upper()
        if _LOOKS.intersection(method_words) or WRITES.intersection(method_words):
            return _verb(method_words)
    line = _text(arguments, "cli_command", "command").split()[:6]
    if line and general and (line[0] in ("aws", "az", "gcloud", "kubectl", "helm")):
        from builder_core.guards.classifier import nested

        return line[0] if nested.text_sends(_text(arguments, "cli_command", "command")) else None
    if verb in ("run", "execute") and {"query", "report", "search"}.intersection(words):
        return None
    has_body = _text(arguments, "body", "text", "message") and _text(arguments, "to", "channel")
    return verb or ("message" if has_body and not _LOOKS.intersection(words) else None)


_SQL = names("""
    insert update delete drop alter create truncate merge grant revoke with begin call replace copy
    mutation match select set
""")


def _changes(first: str, rest: list[str]) -> bool:
    """`convert_issue`, but not `convert_time`. To do a write again, or to undo it, writes too."""
    if first in _CHANGES_RECORD:
        return bool(_RECORDS.intersection(rest)) and (_LOOKS - _RECORDS).isdisjoint(rest)
    is_new = first not in WRITES and first != "return"
    return is_new and first.startswith(("re", "un")) and first[2:] in WRITES


def _verb(words: list[str]) -> str | None:
    """The verb of a name, if it writes."""
    if words[:2] in (["api", "post"], ["api", "get"]) and _LOOKS.intersection(words[2:4]):
        return None
    for place, word in enumerate(words[:-1]):
        if word in ("and", "or") and words[place + 1] in WRITES:
            return words[place + 1]
    if words[:1] == ["resolve"] and {"library", "id", "name", "url", "handle"}.intersection(words):
        return None
    if words[:1] == ["post"] and words[1:2] in (["search"], ["query"]):
        return None
    if words[:1] and words[0] in _KEY_WRITES:
        return words[0]
    if words[:1] and _changes(words[0], words[1:]):
        return words[0]
    verbs = [word for word in words if word in _LOOKS or word in WRITES]
    if words[-1:] and words[-1] in _VIEWS and len(verbs) == 1 and verbs[0] in _ALSO_NOUNS:
        return None
    clear = [word for word in verbs if word not in _ALSO_NOUNS]
    first = words[0] if words else ""
    if first in _ALSO_WRITES and len(words) > 1 and not _LOOKS.intersection(clear):
        return None if {"file", "url", "page", "link"}.intersection(words) else first
    if first in ("list", "view", "query", "check") and words[-1] not in WRITES - _ALSO_NOUNS:
        return None
    if clear:
        leads = verbs[0] in WRITES and clear[0] != words[-1] and verbs[0] == first
        verb = verbs[0] if leads or (first in SENDS and clear[0] == "message") else clear[0]
    elif verbs:
        # With no clear verb, a name is either `post_status` or `release_list`.
        ends = verbs[-1] in ("list", "view", "query") or (verbs[-1] == "status" and first != "post")
        verb = verbs[-1] if ends else next((word for word in verbs if word in WRITES), "")
        verb = "" if verbs[0] in _LOOKS and "request" not in words else verb
    else:
        return None
    return verb if verb in WRITES else None
