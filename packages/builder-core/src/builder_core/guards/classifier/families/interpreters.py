"""Interpreters. A script counts by its name, and inline code only by a plain writing request."""

from __future__ import annotations

from builder_core.guards.classifier import fallback
from builder_core.guards.classifier.call import Call, is_here
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.verbs import names
from builder_core.shell.command import Command

_INLINE = ("-c", "-e", "--eval", "-p", "--print", "-E", "-Command")
_VALUED = " ".join(_INLINE) + " -W -X -I -r --require --import --loader -cp --env-file --config"
_CLIENTS = names("""
    requests httpx axios urllib fetch( aiohttp net::http lwp got https.request httparty faraday
    http::tiny
""")
_METHODS = ("post", "put", "patch", "delete")


def sends(command: Command) -> list[Send]:
    call = Call(command, _VALUED, in_order=True)
    words = call.operands
    if command.program in ("deno", "go"):
        if words[:1] == ["publish"] and not fallback.pretends(fallback.parse(command)):
            return call.send("publish", "jsr:", call.folder(), why="deno publish publishes")
        if words[:1] == ["eval"]:
            return _inline(call, words[-1])
        if words[:1] == ["deploy"]:
            return fallback.sends(command)
        if words[:1] not in (["run"], ["task"]):
            return []
        words = Call(Command(words, cwd=None), "-tags --config", in_order=True).operands
        if words and words[0].endswith("/main.go"):
            words[0] = words[0].removesuffix("/main.go")
    code = call.values(*_INLINE, *(["-r"] if command.program == "php" else []))
    if code or words[:1] in ([], ["-"]):
        return _inline(call, "\n".join(code) or command.stdin or "")
    if call.has("--test", "--check", "-m") or words[0].startswith(("test/", "tests/", "spec/")):
        return []
    if ".test." in words[0] or ".spec." in words[0]:
        return []
    return fallback.sends(Command(words, cwd=command.cwd, env=command.env, stdin=command.stdin))


def _split(code: str) -> tuple[str, list[str]]:
    """The code with its long strings emptied, and its URLs. Code inside a string is only text."""
    kept: list[str] = []
    urls: list[str] = []
    place = 0
    while place < len(code):
        letter = code[place]
        if letter in "'\"`":
            quote = letter * 3 if code.startswith(letter * 3, place) else letter
            end = code.find(quote, place + len(quote))
            end = len(code) if end < 0 else end
            text = code[place + len(quote) : end]
            if text.startswith(("http://", "https://")):
                urls.append(text)
            kept.append(f"'{text}'" if len(text) < 12 else "''")
            place = end + len(quote)
        elif letter == "#":
            end = code.find("\n", place)
            place = len(code) if end < 0 else end
        else:
            kept.append("" if letter.isspace() else letter)
            place += 1
    return "".join(kept).lower(), urls


def _inline(call: Call, code: str) -> list[Send]:
    if "http" not in code:
        return []
    bare, urls = _split(code)
    signs = (".{}(", "->{}(", "method:'{}'", "method='{}'", "request('{}'", "::{}.new", ".{}_form(")
    writes = any(sign.format(method) in bare for sign in signs for method in _METHODS)
    writes = writes or ("urllib" in bare and ",data=" in bare)
    if not writes or not urls or is_here(urls[0]) or not any(name in bare for name in _CLIENTS):
        return []
    return call.send("http", "", urls[0], why="the code makes a request that writes", exact=False)
