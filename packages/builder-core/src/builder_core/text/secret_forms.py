"""The forms that are a credential wherever they stand. The mask and the scan share this table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple


class Form(NamedTuple):
    """`prefix` is a pattern too. The mask hides any long word with it; the scan needs `rest`."""

    name: str
    prefix: str
    rest: str


class Found(NamedTuple):
    name: str
    start: int
    end: int


KEYS = (
    Form("GitHub token", r"gh[pousr]_", r"[A-Za-z0-9]{36,255}"),
    Form("GitHub token", r"github_pat_", r"\w{60,255}"),
    Form("GitLab token", r"glpat-", r"[\w-]{20,300}"),
    Form("AWS access key", r"A[KS]IA", r"[A-Z0-9]{16}"),
    Form("Slack token", r"xox[a-z]-", r"\d{8,14}-[A-Za-z0-9-]{20,200}"),
    Form("Anthropic key", r"sk-ant-", r"[a-z]{3,5}\d\d-[\w-]{60,200}"),
    Form("OpenAI key", r"sk-(?:proj|svcacct|admin)-", r"[\w-]{60,300}"),
    Form("OpenRouter key", r"sk-or-v1-", r"[0-9a-f]{64}"),
    Form("Stripe live key", r"[sr]k_live_", r"[A-Za-z0-9]{24,200}"),
    Form("npm token", r"npm_", r"[A-Za-z0-9]{36}"),
    Form("PyPI token", r"pypi-", r"AgE[\w-]{60,2000}"),
    Form("Hugging Face token", r"hf_", r"[A-Za-z0-9]{34}"),
    Form("Google API key", r"AIza", r"[\w-]{35}"),
    Form("Google OAuth secret", r"GOCSPX-", r"[\w-]{28}"),
    Form("DigitalOcean token", r"do[opr]_v1_", r"[0-9a-f]{64}"),
    Form("Shopify token", r"shp(?:at|ca|pa|ss)_", r"[0-9a-fA-F]{32}"),
)
PRIVATE_KEY_START = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
#: Code that handles keys has the first line too, so a line of the key itself must follow.
_PRIVATE_KEY = (
    rf"{PRIVATE_KEY_START}(?:(?!-----)[\s\S]){{0,200}}?[A-Za-z0-9+/]{{60}}"
    r"(?:(?!-----)[\s\S]){0,13000}"
)
#: Vendors' manuals write an example with one of these words, or with a run that no real key has.
_EXAMPLE = r"(?i:example|placeholder|redacted|abcdefgh)|1234567|(.)\1{7}"
#: The example in GitHub's REST manual, known by its start.
_DOCUMENTED = ("16C7e42F292c",)

_CREDENTIALS_FILE = (
    r"(?:^|/)(?:\.env(?:\.(?:local|prod|production|staging)){0,2}|[._]netrc|\.pgpass|\.pypirc"
    r"|\.git-credentials|\.aws/credentials|\.docker/config\.json|\.kube/config|\.vault-token"
    r"|\.cargo/credentials(?:\.toml)?|\.credentials\.json|application_default_credentials\.json"
    r"|id_(?:rsa|dsa|ecdsa|ed25519))\Z"
)


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    # One pattern for each form, with no look-behind, lets `re` skip ahead to the prefix.
    keys = [(form.name, re.compile(rf"{form.prefix}{form.rest}(?![A-Za-z0-9])")) for form in KEYS]
    return [*keys, ("private key", re.compile(_PRIVATE_KEY))]


def find(text: str) -> Iterator[Found]:
    """Each credential, in the order of the text. A private key spans lines, so give whole texts."""
    found = [
        Found(name, *match.span())
        for name, pattern in _patterns()
        for match in pattern.finditer(text)
        if name == "private key" or _is_real_key(match)
    ]
    return iter(sorted(found, key=lambda each: each.start))


def _is_real_key(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 2, 0) : match.start()]
    inside_a_word = before[-1:].isalnum() and not before.startswith("\\")
    is_example = re.search(_EXAMPLE, match[0]) or any(each in match[0] for each in _DOCUMENTED)
    return not inside_a_word and not is_example


def is_credentials_file(path: str) -> bool:
    """Whether a file with this path exists to hold credentials. `.env.example` does not."""
    return re.search(_CREDENTIALS_FILE, path, re.I) is not None
