"""Hide credentials in text that builder stores. The patterns know common forms, not every one."""

from __future__ import annotations

import re
from collections.abc import Mapping

MASK = "***"

_SECRET = (
    r"(?:token|secret|passw(?:or)?d|passphrase|pwd|credentials?|api[-_]?key|access[-_]?key"
    r"|private[-_]?key|[-_]key|[-_]pass|[-_]pat|signature|auth|authorization|cookie|otp)"
)
_VALUE = r"""(?:"[^"\n]*"?|'[^'\n]*'?|[^\s"'&;|]+)"""
#: Group 1 of each pattern stays. The rest of the match is the secret.
_BY_FORM = (
    r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)(?s:.*?)(?=-----END|\Z)",
    r"(://)[^\s/\"']{1,500}(?=@)",
    r"(://[^\s/\"']{1,200}/(?:services|triggers|(?:api/)?webhooks?\w{0,3}|hooks)/)[^\s\"']+",
    r"(/bot)\d+:[\w-]+",
    r"()(?<![\w-])(?-i:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k[-_]|npm_|pypi-|hf_|AIza)"
    r"[\w-]{16,}",
    r"()\b(?-i:(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w.-]{8,})",
    rf"((?:token|secret|password|(?-i:KEY))=){_VALUE}",
)
#: These go by the word before the secret, so they would also change a sentence about tokens.
_BY_NAME = (
    rf"(\b(?:vercel|nuget|curl)\b[^\n]{{0,300}}? (?-i:-[tkb]) )(?![-@]|\S*://|\S*\.\w\w){_VALUE}",
    r"((?:authorization|cookie)[\"']?[ \t]{0,9}:[ \t]{0,9}[\"']?)[^\"'\n]+",
    r"(\bbearer[ \t]{1,9})[\w.~+/=-]{8,}",
    rf"({_SECRET}(?:\\?[\"'])?[ \t]{{0,9}}(?:=|:)[ \t]{{0,9}}\\?){_VALUE}",
    rf"([?&](?:key|sig|code)=){_VALUE}",
    rf"((?<!\S)--?(?:[\w-]{{0,30}}{_SECRET}|pass|key|oauth2-bearer)[ \t]{{1,9}})(?!-){_VALUE}",
    r"((?<!\S)(?-i:-[a-zA-Z]{0,5}u|-a|--user|--creds)[ =]?[\"']?[^\s:\"']{0,200}:)"
    r"(?!//)[^\s\"']+",
    rf"(\b(?:mysql\w{{0,9}}|mariadb)\b[^\n]{{0,300}}? (?-i:-p))(?=\S){_VALUE}",
    rf"(\b(?:sshpass|login|twine|mongo\w{{0,9}})\b[^\n]{{0,300}}? (?-i:-p) ?){_VALUE}",
    rf"(\bredis-cli\b[^\n]{{0,300}}? -a ){_VALUE}",
    rf"(\bsecrets? set\b[^\n]{{0,300}}? (?:-b|--body)[ =]){_VALUE}",
    rf"(--from-literal[ =][\w.-]{{1,99}}=|--secret-string[ =]|\b(?:cargo|npm) login ){_VALUE}",
)
_HANDLES_A_SECRET = (
    r"\bsecrets?[ :](set|create|put|add|versions|import)|SecureString|-(password|token)-stdin"
    r"|--with-token|\b(env|config|variables?|vars)[ :](add|set)\b|\bvault (kv put|write)"
)


def _apply(patterns: tuple[str, ...], text: str) -> str:
    for pattern in patterns:
        text = re.sub(pattern, rf"\1{MASK}", text, flags=re.I)
    return text


def mask(text: str) -> str:
    """For a command, a URL or a program's output."""
    return _apply(_BY_FORM + _BY_NAME, text)


def mask_command(text: str) -> str:
    """A command that handles a secret can hold it in any place, so none of its words are kept."""
    found = re.search(_HANDLES_A_SECRET, text, re.I)
    return f"(a command with {found[0]!r}; its words are not kept)" if found else mask(text)


def mask_prose(text: str) -> str:
    return _apply(_BY_FORM, text)


def mask_variables(text: str, variables: Mapping[str, str]) -> str:
    """Hide the value of each variable that has a secret's name, wherever it is printed."""
    for name, value in variables.items():
        if len(value) >= 8 and re.search(f"{_SECRET}$", name, re.I):
            text = text.replace(value, MASK)
    return text
