"""The grammar of curl."""

from __future__ import annotations

from builder_core.guards.classifier import arguments, hosts
from builder_core.guards.classifier.http import request as http_request
from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options

_DATA = ("-d", "--data", "--data-ascii", "--data-binary", "--data-raw", "--data-urlencode")
_FORM = ("-F", "--form", "--form-string")
_OTHER_VALUED = """
    abstract-unix-socket alt-svc aws-sigv4 cacert capath cert cert-type ciphers config
    connect-timeout connect-to continue-at cookie cookie-jar create-file-mode crlfile curves
    delegation dns-interface dns-ipv4-addr dns-ipv6-addr dns-servers doh-url dump-header ech
    egd-file engine etag-compare etag-save expect100-timeout ftp-account ftp-alternative-to-user
    ftp-method ftp-port ftp-ssl-ccc-mode happy-eyeballs-timeout-ms haproxy-clientip header
    hostpubmd5 hostpubsha256 hsts interface ip-tos ipfs-gateway json keepalive-cnt keepalive-time
    key key-type knownhosts krb libcurl limit-rate local-port login-options mail-auth mail-from
    mail-rcpt max-filesize max-redirs max-time netrc-file noproxy oauth2-bearer output output-dir
    parallel-max pass pinnedpubkey preproxy proto proto-default proto-redir proxy proxy-cacert
    proxy-capath proxy-cert proxy-cert-type proxy-ciphers proxy-crlfile proxy-header proxy-key
    proxy-key-type proxy-pass proxy-pinnedpubkey proxy-service-name proxy-tls13-ciphers
    proxy-tlsauthtype proxy-tlspassword proxy-tlsuser proxy-user proxy1.0 pubkey quote random-file
    range rate referer request request-target resolve retry retry-delay retry-max-time
    sasl-authzid service-name socks4 socks4a socks5 socks5-gssapi-service socks5-hostname
    speed-limit speed-time stderr telnet-option tftp-blksize time-cond tls-max tls13-ciphers
    tlsauthtype tlspassword tlsuser trace trace-ascii trace-config unix-socket upload-file
    upload-flags url url-query user user-agent variable vlan-priority write-out"""
VALUED = {
    *_DATA,
    *_FORM,
    *(f"--{name}" for name in _OTHER_VALUED.split()),
    *(f"-{letter}" for letter in "AbcCDeEHKmoPQrtTuUwxXyYz"),
}
#: curl takes a long name that is cut short. That matters for these.
_DECISIVE = (*_DATA[2:], "--form-string", "--json", "--request", "--upload-file", "--config")
#: What -X or -Q can ask of an FTP, SFTP, IMAP or POP server with no change there.
_OTHER_READS = (
    "LIST NLST MLSD PWD CWD STAT SYST FEAT NOOP SIZE MDTM TYPE STATVFS LSUB EXAMINE STATUS FETCH "
    "SEARCH CAPABILITY UIDL TOP RETR VRFY EXPN HELP"
)
_MAX_CONFIGS = 8


def sends(command: Command) -> list[Send]:
    groups = [Options([])]
    is_whole = _parse(command, command.words[1:], groups, [])
    if any(group.has("-h", "--help", "-V", "--version", "-M", "--manual") for group in groups):
        return []
    found = [send for group in groups for send in of_options(command, group)]
    if is_whole:
        return found
    for send in found:
        send.exact = False
    urls = [url for group in groups for url in group.operands + group.values("--url")]
    off = [url for url in urls if not http_request.is_local(url)]
    if found or (urls and not off):
        return found
    where = http_request.destination(off[0]) if off else "unknown"
    return [Send("http", where, "curl takes options that builder cannot read", exact=False)]


def _parse(command: Command, words: list[str], groups: list[Options], opened: list[str]) -> bool:
    """Add to `groups`, one for each --next. False if a file of options cannot be read."""
    is_whole = True
    rest = iter(words)
    for word in rest:
        if word == "--":
            groups[-1].operands += rest
            break
        word = _whole_name(word)
        parsed = Options([word], VALUED)
        groups[-1].operands += parsed.operands
        for name, value in parsed.pairs:
            if value == "" and not (word.startswith("--") and "=" in word):
                value = next(rest, "")
                value = Word(value) if isinstance(word, Word) else value
            if name in ("-:", "--next"):
                groups.append(Options([]))
            elif name in ("-K", "--config"):
                opened.append(value or "")
                is_few = len(opened) <= _MAX_CONFIGS
                text = arguments.file_text(command, opened[-1], command.cwd) if is_few else None
                is_whole &= text is not None and _parse(command, _config(text), groups, opened)
            else:
                groups[-1].pairs.append((name, value))
    return is_whole


def _whole_name(word: str) -> str:
    if word.startswith("--expand-"):
        return Word("--" + word[9:])  # its value holds curl's own variables
    if len(word) < 5 or word in VALUED or not word.startswith("--"):
        return word
    fits = [name for name in _DECISIVE if name.startswith(word)]
    return fits[0] if len(fits) == 1 else word


def _config(text: str) -> list[str]:
    words: list[str] = []
    for line in map(str.strip, text.split("\n")):
        if not line or line.startswith("#"):
            continue
        name = line.split()[0].partition("=")[0].partition(":")[0]
        value = line[len(name) :].lstrip(" \t=:")
        if value.startswith('"'):
            value = value[1:].replace('\\"', "\0").partition('"')[0].replace("\0", '"')
        name = name if name.startswith("-") else f"--{name}"
        words += [name, type(text)(value) if "$" in value else value] if value else [name]
    return words


def of_options(command: Command, options: Options) -> list[Send]:
    return request_of(command, options).sends() + _other_protocols(command, options)


def request_of(command: Command, options: Options) -> http_request.Request:
    uploads = options.values("-T", "--upload-file")
    has_data = options.has(*_DATA, "--json") and not options.has("-G", "--get")
    implied = "PUT" if uploads else "POST" if has_data or options.has(*_FORM) else "GET"
    urls = [url for url in _urls(options) if _is_http(url)]
    method = options.value("-X", "--request") or implied
    request = http_request.Request(command, method, urls)
    request.headers = options.values("-H", "--header")
    request.exact = not options.has("--connect-to", "--resolve", "--request-target")
    request.files = list(uploads)
    for name, value in options.pairs:
        if value is None or name not in (*_DATA, *_FORM, "--json"):
            continue
        path = _body_file(name, value)
        if path is not None:
            request.files.append(type(value)(path))
        else:
            request.bodies.append(value)
            request.queries += [value[6:]] if value.startswith("query=") else []
    return request


def _body_file(name: str, value: str) -> str | None:
    if name in ("--data-raw", "--form-string"):
        return None
    if name in _FORM:
        content = value.partition("=")[2]
        return content[1:].partition(";")[0].strip('"') if content[:1] in ("@", "<") else None
    field, found, path = value.partition("@")
    return path if found and (not field or (name == _DATA[-1] and "=" not in field)) else None


def _urls(options: Options) -> list[str]:
    if options.has("--unix-socket", "--abstract-unix-socket"):
        return []
    pinned = set()
    for rule in options.values("--resolve"):
        host, _, rest = rule.lstrip("+").partition(":")
        port, _, address = rest.partition(":")
        if all(map(hosts.is_local, address.split(","))):
            pinned.add(f"{host.lower()}:{port}")
    urls = options.operands + options.values("--url")
    return [url for url in urls if _authority(url) not in pinned]


def _is_http(url: str) -> bool:
    scheme = http_request.scheme(url)
    return scheme in ("http", "https") or not scheme.isalnum()


def _authority(url: str) -> str:
    host = hosts.split_url(url)[0]
    return host if ":" in host else f"{host}:{443 if http_request.scheme(url) == 'https' else 80}"


def _other_protocols(command: Command, options: Options) -> list[Send]:
    urls = [url for url in _urls(options) if not _is_http(url) and not http_request.is_local(url)]
    orders = [
        order.upper().lstrip("+-*").removeprefix("UID ").partition(" ")[0]
        for order in options.values("-X", "--request", "-Q", "--quote")
    ]
    has_body = options.has("-T", "--upload-file", *_DATA, *_FORM)
    if not urls or not (has_body or any(o not in _OTHER_READS.split() for o in orders)):
        return []
    files = arguments.body_files(command, request_of(command, options).files)
    recipients = options.values("--mail-rcpt")
    found = [
        Send(
            "message", to.strip("<>").lower(), "curl sends mail", exact=type(to) is str, files=files
        )
        for to in recipients
    ]
    for url in urls:
        scheme = http_request.scheme(url)
        if not (recipients and scheme.startswith("smtp")):
            kind = "message" if scheme.startswith(("smtp", "imap", "pop3", "mqtt")) else "copy"
            where, exact = http_request.destination(url), http_request.is_exact(url)
            found.append(Send(kind, where, f"curl writes by {scheme}", exact=exact, files=files))
    return found
