"""The kinds of marker commit, as data, and what a project can add to them."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from builder_core.errors import BuilderError
from builder_core.text.quoting import quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SUPERSEDES, DELTA = "Supersedes", "Unreviewed-delta"
#: Which live markers of a kind are checked, from the least strict to the most.
NONE, NEWEST, EVERY = SCOPES = ("none", "newest", "every")


class Kind:
    def __init__(
        self,
        name: str,
        checked: str,
        fields: tuple[str, ...] = (),
        words: dict[str, tuple[str, ...]] | None = None,
        counts: tuple[str, ...] = (),
        is_receipt: bool = False,
    ) -> None:
        self.name, self.short = name, name.partition("(")[0]
        self.checked = checked
        #: The required fields.
        self.fields = fields
        #: For some fields, the words that a value can start with.
        self.words = words or {}
        #: The fields whose value starts with a whole number.
        self.counts = counts
        #: A receipt names the commit that a reviewer read. Only a review writes one.
        self.is_receipt = is_receipt
        self.known = (*fields, SUPERSEDES, *([DELTA] if is_receipt else []))


_REPORT = ("Scope", "Verdict", "Report")
_VERDICTS: dict[str, tuple[str, ...]] = {"Verdict": ("PASS", "BLOCKING", "NON-BLOCKING")}
BUILT_IN = (
    Kind(
        "simplify(increment)", EVERY, ("Pass",), {"Pass": ("simplify", 'Skill(skill: "simplify")')}
    ),
    Kind(
        "arm(ticket)",
        NEWEST,
        ("Range", "Reviewed", "Vendor", "Pass", "Tests"),
        {"Tests": ("RAN", "NOT RUN")},
        counts=("Pass",),
        is_receipt=True,
    ),
    Kind("rin(gate)", NONE, _REPORT, _VERDICTS),
    Kind("qa(walk)", NONE, _REPORT, _VERDICTS),
)


class Rules:
    """The built-in kinds with a project's additions. A wrong addition raises ValueError."""

    def __init__(self, added: object, source: str) -> None:
        table = _table(added, '"markers"', ("kinds", "evidence"))
        self.source = source
        #: The paths that can change after a marker.
        self.evidence = _texts(table.get("evidence", []), '"evidence"')
        self.kinds = {kind.name: kind for kind in BUILT_IN}
        for name, more in _table(table.get("kinds", {}), '"kinds"').items():
            if not re.fullmatch(r"[a-z][a-z0-9-]*(\([a-z0-9-]+\))?", name):
                raise ValueError(f"the kind {quoted(name)} must look like audit(security)")
            kind = _extended(self._named(name) or Kind(name, NEWEST), more)
            self.kinds[kind.name] = kind

    def is_evidence(self, path: str) -> bool:
        return any(
            path == entry or path.startswith(entry.rstrip("/") + "/") or fnmatchcase(path, entry)
            for entry in self.evidence
        )

    def _named(self, name: str) -> Kind | None:
        by_short_name = (kind for kind in self.kinds.values() if kind.short == name)
        return self.kinds.get(name) or next(by_short_name, None)

    def kind(self, name: str) -> Kind:
        """The kind with this short or full name. A project's own kind can have taken "review"."""
        found = self._named(name) or (self._named("arm") if name == "review" else None)
        if found is None:
            raise BuilderError(
                f"{quoted(name)} is not a kind of marker.",
                f'Use one of: {", ".join(self.kinds)}. Or add it to "markers" in {self.source}.',
                wrong_call=True,
            )
        return found


def _table(value: object, what: str, keys: tuple[str, ...] = ()) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be an object")
    for key in value:
        if keys and key not in keys:
            raise ValueError(f"{what} has the unknown key {quoted(key)} (known: {', '.join(keys)})")
    return value


def _texts(value: object, what: str) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(v, str) and v.strip() for v in value):
        raise ValueError(f"{what} must be a list of strings, none of them empty")
    return tuple(text.strip() for text in value)


def _extended(kind: Kind, added: object) -> Kind:
    table = _table(added, kind.name, ("fields", "words", "checked"))
    fields = tuple(dict.fromkeys(kind.fields + _texts(table.get("fields", []), '"fields"')))
    for field in fields:
        if not re.fullmatch(r"[A-Z][A-Za-z0-9-]*", field):
            raise ValueError(f"the field {quoted(field)} must be one word with a capital first")
    words = dict(kind.words)
    for field, more in _table(table.get("words", {}), '"words"').items():
        if field not in fields:
            raise ValueError(f"{kind.name} has words for {quoted(field)}, but no such field")
        words[field] = words.get(field, ()) + _texts(more, f"the words of {field}")
    checked, allowed = table.get("checked", kind.checked), SCOPES[SCOPES.index(kind.checked) :]
    if checked not in allowed:
        raise ValueError(f'"checked" of {kind.name} must be {" or ".join(allowed)}')
    return Kind(kind.name, checked, fields, words, kind.counts, kind.is_receipt)
