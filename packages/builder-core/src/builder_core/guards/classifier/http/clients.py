"""HTTP and gRPC clients. xh and curlie share the grammar of HTTPie: [METHOD] URL [ITEM...]."""

from __future__ import annotations

from builder_core.guards.classifier import arguments
from builder_core.guards.classifier.http import request as http_request
from builder_core.guards.classifier.http.request import Request
from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options, verb_options

_VALUED = """
    -a -A -o -p -P -s --auth --auth-type --bearer --boundary --cert --cert-key --cert-key-pass
    --ciphers --default-scheme --format-options --generate --history-print --http-version
    --interface --max-headers --max-redirects --output --pretty --print --proxy --raw --resolve
    --response-charset --response-mime --session --session-read-only --ssl --style --timeout
    --unix-socket --verify"""
_NO_REQUEST = "--help --manual --version -V --offline --curl --curl-long --unix-socket --generate"
#: Where two start at the same place, the longer one counts.
_SEPARATORS = (":=@", "==@", ":=", "==", "=@", ":@", "=", "@", ":", ";")


def httpie(command: Command) -> list[Send]:
    request = Request(command, "", [])
    if command.program == "curlie":
        from builder_core.guards.classifier.http import curl

        options = Options(command.words[1:], curl.VALUED - {"-F", "--form"})
        if options.has("-h"):
            return []
        request = curl.request_of(command, options)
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


_WGET_VALUED = """
    -a -A -B -D -e -i -I -l -n -o -O -P -Q -R -t -T -U -w -X --accept --accept-regex
    --append-output --base --bind-address --body-data --body-file --ca-certificate --ca-directory
    --certificate --certificate-type --compression --config --connect-timeout --cut-dirs
    --default-page --directory-prefix --dns-timeout --domains --exclude-directories
    --exclude-domains --execute --ftp-password --ftp-user --header --http-password --http-user
    --include-directories --input-file --level --limit-rate --load-cookies --local-encoding
    --max-redirect --method --output-document --output-file --password --post-data --post-file
    --prefer-family --private-key --private-key-type --progress --proxy-password --proxy-user
    --quota --read-timeout --referer --reject --reject-regex --remote-encoding
    --restrict-file-names --retry-on-http-error --save-cookies --secure-protocol --timeout --tries
    --user --user-agent --wait --waitretry --warc-file"""
_WGET_SETTINGS = {
    "postdata": "--post-data",
    "postfile": "--post-file",
    "bodydata": "--body-data",
    "bodyfile": "--body-file",
    "method": "--method",
}
_GRPC_VALUED = """
    d H alts-handshaker-service alts-target-service-account authority cacert cert connect-timeout
    format import-path keepalive-time key max-msg-sz max-time proto proto-out-dir protoset
    protoset-out reflect-header rpc-header servername user-agent"""
_GRPC_READS = """
    Get BatchGet List Search Describe Query Read Fetch Find Lookup Check Watch Count Ping Health
    Status Version Echo ServerReflection"""


def sends(command: Command) -> list[Send]:
    if command.program == "curl":
        from builder_core.guards.classifier.http import curl

        return curl.sends(command)
    if command.program in ("wget", "wget2"):
        return _wget(command)
    if command.program == "grpcurl":
        return _grpc(command)

    return httpie(command)


def _wget(command: Command) -> list[Send]:
    options = verb_options(command.words[1:], _WGET_VALUED)
    if options.has("-h", "--help", "-V", "--version"):
        return []
    for setting in options.values("-e", "--execute"):
        name, _, value = setting.partition("=")
        name = name.strip().lower().replace("_", "").replace("-", "")
        if name in _WGET_SETTINGS:
            options.pairs.append((_WGET_SETTINGS[name], type(setting)(value.strip())))
    implied = "POST" if options.has("--post-data", "--post-file") else "GET"
    is_listed = options.has("-i", "--input-file")
    urls = options.operands + ([Word("$URL")] if is_listed else [])
    request = http_request.Request(command, options.value("--method") or implied, urls)
    request.headers = options.values("--header")
    request.bodies = options.values("--post-data", "--body-data")
    request.files = options.values("--post-file", "--body-file")
    return request.sends()


def _grpc(command: Command) -> list[Send]:
    valued = {dashes + name for name in _GRPC_VALUED.split() for dashes in ("-", "--")}
    options = Options(command.words[1:], valued, bundles=False)
    words = options.operands
    if len(words) < 2 or options.has("-help", "--help", "-h", "-version", "-unix", "--unix"):
        return []
    if {"list", "describe"} & set(words[:2]) or http_request.is_local(words[0]):
        return []
    service, _, method = words[1].replace("/", ".").rpartition(".")
    for start in _GRPC_READS.split():
        # "Checkout" is no "Check", and "GetOrCreate" is no "Get".
        rest = method[len(start) :]
        if method.startswith(start) and not rest[:1].islower() and "OrCreate" not in rest:
            return []
    where = http_request.destination(f"https://{words[0]}/{service}/{method}")
    exact = not any(isinstance(word, Word) for word in words[:2])
    files = arguments.body_files(command, ["-"] if options.value("-d", "--d") == "@" else [])
    return [Send("http", where, "grpcurl calls a method that can write", exact=exact, files=files)]
