"""Requests that use POST and only read: searches, and GraphQL queries."""

from __future__ import annotations

READ_METHODS = ("GET", "HEAD", "OPTIONS", "TRACE", "PROPFIND", "REPORT", "SEARCH", "QUERY")
_READ_ENDS = (
    "/_search /_msearch /_async_search /_search/scroll /_search/template /_count /_mget "
    "/_field_caps /_analyze /_validate/query /_find /_all_docs /search /api/v1/query_range "
    "/querybatch /git-upload-pack"
)
_READ_PLACES = ("api.osv.dev/v1/query", "api.github.com/markdown")
_ESCAPES = {"n": "\n", "r": "\r", "t": " "}


def is_search(host: str, path: str) -> bool:
    path = path.rstrip("/")
    return path.endswith(tuple(_READ_ENDS.split())) or host + path in _READ_PLACES


def mutations(document: str) -> list[str] | None:
    """The fields that a GraphQL document's mutations call. None if it is not plainly GraphQL."""
    found: list[str] = []
    keyword = ""
    braces = brackets = definitions = 0
    for token in _tokens(document):
        if token in ("(", ")"):
            brackets += 1 if token == "(" else -1
        elif brackets:
            continue
        elif token == "{":
            braces += 1
        elif token == "}":
            braces -= 1
            if not braces:
                keyword, definitions = "", definitions + 1
        elif not braces and not keyword:
            keyword = token
            if keyword not in ("query", "mutation", "subscription", "fragment"):
                return None
        elif braces == 1 and keyword == "mutation":
            if token != ":":
                found.append(token)
            elif found:
                found.pop()  # the name before a colon is an alias
    return found if definitions and not braces and not keyword else None


def _tokens(document: str) -> list[str]:
    """Names and marks, with no strings and no comments."""
    kept: list[str] = []
    place = 0
    while place < len(document):
        letter = document[place]
        place += 1
        if letter == "#":
            while place < len(document) and document[place] not in "\r\n":
                place += 1
        elif letter == '"':
            end = '"""' if document.startswith('""', place) else '"'
            place += len(end) - 1
            while place < len(document) and not document.startswith(end, place):
                place += 2 if document[place] == "\\" else 1
            place += len(end)
        else:
            kept.append(f" {letter} " if letter in "{}():" else " " if letter == "," else letter)
    return "".join(kept).split()


def json_queries(body: str) -> list[str]:
    """The text of each "query" member in a JSON body."""
    found = []
    for piece in body.split('"query"')[1:]:
        rest = piece.lstrip()
        if not rest.startswith(":"):
            continue
        letters = iter(rest[1:].lstrip())
        kept = []
        if next(letters, "") == '"':
            for letter in letters:
                if letter == '"':
                    break
                if letter == "\\":
                    letter = next(letters, "")
                    letter = _ESCAPES.get(letter, letter)
                kept.append(letter)
        found.append("".join(kept))
    return found


def only_query(documents: list[str]) -> bool:
    return bool(documents) and all(mutations(document) == [] for document in documents)
