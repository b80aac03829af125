"""The grammar of HTTPie, which xh and curlie share: [METHOD] URL [ITEM...]."""

from __future__ import annotations

from builder_core.basics.shell.command import Command, Word
from builder_core.basics.shell.options import Options
from builder_core.habits.guards.classifier.families.http_request import Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.habits.guards.classifier.send import Send

_VALUED = """
    -a -A -o -p -P -s --auth --auth-type --bearer --boundary --cert --cert-key --cert-key-pass
    --ciphers --default-scheme --format-options --generate --history-print --http-version
    --interface --max-headers --max-redirects --output --pretty --print --proxy --raw --resolve
    --response-charset --response-mime --session --session-read-only --ssl --style --timeout
    --unix-socket --verify"""
_NO_REQUEST = "--help --manual --version -V --offline --curl --curl-long --unix-socket --generate"
#: Where two start at the same place, the longer one counts.
_SEPARATORS = (":=@", "==@", ":=", "==", "=@", ":@", "=", "@", ":", ";")


def sends(command: Command) -> list[Send]:
    request = Request(command, "", [])
    if command.program == "curlie":
        from builder_core.habits.guards.classifier.families import http_curl

        options = Options(command.words[1:], http_curl.VALUED - {"-F", "--form"})
        if options.has("-h"):
            return []
        request = http_curl.request_of(command, options)
        has_body = False
        if request.method == "GET" and not options.has("-X", "--request"):
            request.method = ""
    else:
        options = Options(command.words[1:], _VALUED.split())
        request.bodies = options.values("--raw")
        has_body = bool(request.bodies)
    words = options.operands
    if not words or options.has(*_NO_REQUEST.split()) or words[0] in ("cli", "plugins", "help"):
        return []
    if len(words) > 1 and _is_method(words[0], words[1]):
        request.method, words = words[0], words[1:]
    url = words[0]
    if url.startswith("://"):
        url = type(url)(url[3:])
    request.urls = [] if url.startswith(":") else [url]
    for item in words[1:]:
        has_body |= _add(request, item)
    has_input = command.has_input and command.reads[-1:] != ("/dev/null",)
    if has_input and not options.has("-I", "--ignore-stdin"):
        has_body = True
        request.files.append("-")
    request.method = request.method or ("POST" if has_body else "GET")
    return request.sends()


def _is_method(word: str, following: str) -> bool:
    if isinstance(word, Word):
        return following.startswith(("http://", "https://", ":"))
    return word.isalpha() and word != "localhost"


def _add(request: Request, item: str) -> bool:
    """Whether the item is a part of the body."""
    bare = item
    for mark in "\\:=@;":
        bare = bare.replace("\\" + mark, "__")
    found = [(bare.find(mark), rank) for rank, mark in enumerate(_SEPARATORS) if mark in bare]
    if not found:
        return False
    place, rank = min(found)
    mark = _SEPARATORS[rank]
    value = type(item)(item[place + len(mark) :])
    if mark in (":", ":@", ";", "==", "==@"):
        request.headers += [item] if mark == ":" else []
        return False
    if mark.endswith("@"):
        request.files.append(type(item)(value.partition(";")[0]))
    elif item[:place] == "query":
        request.queries.append(value)
    return True
