"""Hide credentials in text that builder stores. The patterns know common forms, not every one."""

from __future__ import annotations

import re
from collections.abc import Mapping

from builder_core.text.secret_forms import KEYS, PRIVATE_KEY_START

MASK = "***"
#: A pattern can need this much text after a secret's start, as the `@` after a URL's password.
_AHEAD = 520

_SECRET = (
    r"(?:token|secret|passw(?:or)?d|passphrase|pwd|credentials?|api[-_]?key|access[-_]?key"
    r"|private[-_]?key|[-_]key|[-_]pass|[-_]pat|signature|authorization|cookie|otp"
    r"|auth(?!: (?-i:[A-Z]?[a-z]{1,12}) \w))"  # not the scope of a subject, as in "auth: fix it"
)
#: A name that goes on after the word, as SECRET_KEY_BASE does. SECRET_FILE only points to one.
_LONGER_NAME = (
    r"(?:secret|passw(?:or)?d|(?:api|access|private)_key|(?-i:TOKEN))"
    r"(?!\w{0,40}_(?:file|path|dir|name|url|id|arn|type|length|limit|count)\b)_\w{1,40}"
)
_PREFIXES = "|".join(form.prefix for form in KEYS)
_VALUE = r"""(?:"[^"\n]*"?|'[^'\n]*'?|[^\s"'&;|]+)"""
#: Group 1 of each pattern stays. The rest of the match is the secret.
_BY_FORM = (
    rf"({PRIVATE_KEY_START})(?s:.*?)(?=-----END|\Z)",
    r"(://)[^\s/\"']{1,500}(?=@)",
    r"(://[^\s/\"']{1,200}/(?:services|triggers|(?:api/)?webhooks?\w{0,3}|hooks)/)[^\s\"']+",
    r"(/bot)\d+:[\w-]+",
    rf"(\\[nrt]|(?<![A-Za-z0-9]))(?-i:{_PREFIXES}|(?<![_-])[sr]k[-_])[\w-]{{16,}}",
    r"()\b(?-i:eyJ[\w-]{8,}\.[\w.-]{8,})",
    rf"((?:token|secret|password|(?-i:KEY))=){_VALUE}",
)
#: These go by the word before the secret, so they would also change a sentence about tokens.
_BY_NAME = (
    rf"(\b(?:vercel|nuget|curl)\b[^\n]{{0,300}}? (?-i:-[tkb]) )(?![-@]|\S*://|\S*\.\w\w){_VALUE}",
    r"((?:authorization|cookie)[\"']?[ \t]{0,9}:[ \t]{0,9}[\"']?)[^\"'\n]+",
    r"(\bbearer[ \t]{1,9})[\w.~+/=-]{8,}",
    rf"((?:{_SECRET}|{_LONGER_NAME})(?:\\?[\"'])?[ \t]{{0,9}}(?:=|:)[ \t]{{0,9}}\\?){_VALUE}",
    rf"([?&](?:key|sig|code)=){_VALUE}",
    rf"((?<!\S)--?(?:[\w-]{{0,30}}{_SECRET}|pass|key|oauth2-bearer)[ \t]{{1,9}})(?!-){_VALUE}",
    r"((?<!\S)(?-i:-[a-zA-Z]{0,5}u|-a|--user|--creds)[ =]?[\"']?[^\s:\"']{0,200}:)"
    r"(?!//)[^\s\"']+",
    rf"(\b(?:mysql\w{{0,9}}|mariadb)\b[^\n]{{0,300}}? (?-i:-p))(?=\S){_VALUE}",
    rf"(\b(?:sshpass|login|twine|mongo\w{{0,9}})\b[^\n]{{0,300}}? (?-i:-p) ?){_VALUE}",
    rf"(\bredis-cli\b[^\n]{{0,300}}? -a ){_VALUE}",
    rf"(\bsecrets? set\b[^\n]{{0,300}}? (?:-b|--body)[ =]){_VALUE}",
    rf"(--from-literal[ =][\w.-]{{1,99}}=|--secret-string[ =]|\b(?:cargo|npm) login ){_VALUE}",
    rf"(\b(?:set|setenv|config)(?: -\S{{1,30}}){{0,3}} [\"']?[\w./:-]{{0,99}}[_.:]"
    rf"(?:{_SECRET}|{_LONGER_NAME})[\"']?[ \t]{{1,9}}){_VALUE}",
    # SQL inside shell quotes has no plain end, so the rest of the line goes.
    r"((?<![\w-])(?:password|identified (?:with \w{1,40} )?(?:by|as))(?:[ \t]{1,9}[EN]?|\())"
    r"(?:\\?[\"']|\$\$)[^\n]+",
)
_HANDLES_A_SECRET = (
    r"\bsecrets?[\s\\:]{1,20}(set|create|put|add|versions|import)|SecureString"
    r"|-(password|token)-stdin|--with-token|\bvault (kv put|write)"
    r"|\b(env|config|configure|variables?|vars)[\s\\:]{1,20}(add|set)\b"
    r"|kind[\\\"']{0,4}:[ \t\\\"']{0,9}Secret\b|\bset\s{1,9}password\s{1,9}(for\b|=)"
    r"|\b(create|alter)\s{1,9}(user|role|login)\b(?=[^;]{0,300}?\s(password|identified)\b)"
)


def _apply(patterns: tuple[str, ...], text: str) -> str:
    for pattern in patterns:
        text = re.sub(pattern, rf"\1{MASK}", text, flags=re.I)
    return text


def mask(text: str) -> str:
    """For a command, a URL or a program's output."""
    return _apply(_BY_FORM + _BY_NAME, text)


def mask_start(text: str, limit: int) -> str:
    """The masked start of a text of any size. Use it in place of a cut, which can split a form."""
    window = limit + 2 * _AHEAD
    masked = mask(text[:window])
    if len(text) > window and not masked[-1:].isspace():  # the last word can be half a secret
        masked = masked[: -min(len(masked.rsplit(None, 1)[-1]), _AHEAD)]
    return masked[:limit]


def mask_end(text: str) -> str:
    """For a text that has lost its start, and with it the start of a line or of a private key."""
    before, end, after = text.partition("-----END ")
    if "-----BEGIN " not in before and "PRIVATE KEY" in after[:50]:
        return mask(end + after)
    return mask(text.partition("\n")[2] or text)


def mask_command_start(text: str, limit: int) -> str:
    """A command that handles a secret can hold it in any place, so none of its words are kept."""
    found = re.search(_HANDLES_A_SECRET, text, re.I)
    if found:
        return f"(a command with {found[0]!r}; its words are not kept)"
    return mask_start(text, limit)


def mask_command(text: str) -> str:
    return mask_command_start(text, len(text) * len(MASK))


def mask_prose(text: str) -> str:
    return _apply(_BY_FORM, text)


def mask_variables(text: str, variables: Mapping[str, str]) -> str:
    """Hide the value of each variable that has a secret's name, wherever it is printed."""
    for name, value in variables.items():
        if len(value) >= 8 and re.search(f"(?:{_SECRET}|{_LONGER_NAME})$", name, re.I):
            text = text.replace(value, MASK)
    return text
