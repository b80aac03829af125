"""What a change took from the tests. Where honest work explains a loss, there is no finding."""

from __future__ import annotations

import os
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from builder_core.record.weakened import SETTINGS, has_tests, language, settings, source
from builder_core.record.weakened.languages import LANGUAGES
from builder_core.record.weakened.source import Line, Test

_WORD = re.compile(r"\w+")
_LITERAL = re.compile(r""""([^"\n]{1,200})"|'([^'\n]{1,200})'|\b(\d+)\b""")
_DEFINED = re.compile(
    r"\b(?:defp?|func|fn|fun|function|class|struct|enum|interface|type|module|defmodule"
    r"|export const|(?:public|internal)(?: [\w<>\[\]?]{1,40}){1,3}?(?= \w+\())"
    r" (?:\([^()\n]{0,80}\) )?(?:self\.)?(\w+)"
)
_COMPOUND = re.compile(r"[a-z][A-Z]|[a-zA-Z]_[a-zA-Z]|[A-Z][a-zA-Z]{4}")
_CALL = re.compile(r"\b(\w+)!?\(")
_CHECKER = re.compile(r"_?(?:check|verify|expect|ensure|require|must|validate)", re.I)
_FILLER = re.compile(
    r"(?i)assert\w*|expect|require|to[A-Z_]\w*|equal|self|this|def|func|fn|fun|function|void|public"
    r"|test|testing|it|t|const|let|var|async|await|if|do|end|err|nil|errorf|fatalf?"
)
#: Go checks the error of each step. That check goes with its step.
_STEP_CHECK = re.compile(r"\.NoError\(|\bt\.Fatalf?\(.*\b\w*[eE]rr\b")
#: One comparison with a whole value takes the place of several with its parts.
_WHOLE_VALUE = re.compile(r"\b(?:want|expected)\w* :?= |[sS]napshot|DeepEqual|cmp\.Diff")
_ALIKE, _CONTAINED = 0.5, 0.8
_MOST_CANDIDATES = 300
_NO_TEST = Test("", 0, [], [], [], [])


class Change(NamedTuple):
    """A file that is absent on one side has no text there."""

    path: str
    old: str
    new: str


class Finding(NamedTuple):
    path: str
    #: For what was removed, its line in the old file.
    line: int
    #: test-removed, assertion-removed, skip, only, tautology or check-loosened.
    kind: str
    text: str
    #: The name of the test or the check, if there is one.
    name: str = ""


def _words(lines: Iterable[str]) -> set[str]:
    return {word for word in set(_WORD.findall("\n".join(lines))) if not _FILLER.fullmatch(word)}


def _literals(text: str) -> set[str]:
    return {"".join(groups) for groups in _LITERAL.findall(text)}


def _shape(line: Line) -> str:
    """The same for each way that a formatter can write it."""
    return re.sub(r"""[\s"',;]""", "", line.text)


def _body(test: Test) -> set[str]:
    return _words(line.replace(test.name, "", 1) for line in test.lines)


def _calls(old: Test, new: Test) -> set[str]:
    """The functions that a test calls now, and did not call before."""
    return set(_CALL.findall("\n".join(new.lines))) - set(_CALL.findall("\n".join(old.lines)))


class _Gone:
    """The names and messages that the change took out of the code that is not a test."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self.names: set[str] = set()
        self.texts: set[str] = set()
        self.files: set[str] = set()
        kept: set[str] = set()
        created: set[str] = set()
        defined: set[str] = set()
        still_defined: set[str] = set()
        for change in changes:
            if not (name := language(change.path)):
                continue
            old, new = (_product(change.path, text, name) for text in change[1:])
            defined.update(_DEFINED.findall(old))
            still_defined.update(_DEFINED.findall(new))
            words = set(_WORD.findall(new))
            self.names.update(filter(_COMPOUND.search, set(_WORD.findall(old)) - words))
            texts = _literals(new)
            self.texts.update(text for text in _literals(old) - texts if len(text) > 5)
            kept |= words | texts
            if old and not change.new:
                self.files.add(_stem(change.path))
            elif new and not change.old:
                created.add(_stem(change.path))
        self.names = (self.names - kept) | (defined - still_defined)
        self.texts -= kept
        self.files -= created

    def explains(self, text: str) -> bool:
        if not self.names.isdisjoint(_WORD.findall(text)):
            return True
        said = [each for each in _literals(text) if len(each) > 5]
        return any(each in gone for each in said for gone in self.texts)


def _product(path: str, text: str, name: str) -> str:
    if has_tests(path):
        is_mixed = name == "rust" and "tests/" not in path
        text = re.split(r"#\[(?:cfg\(test\)|test)\]", text)[0] if is_mixed else ""
    return source.split(text, LANGUAGES[name])[0]


def _stem(path: str) -> str:
    name = os.path.basename(path).partition(".")[0]
    return re.sub(r"^test_|_test$|_spec$|Tests?$", "", name)


class _Comparison:
    def __init__(self, changes: list[Change], deadline: float) -> None:
        self.changes, self.deadline = changes, deadline
        #: A test as it was and as it is, with the path that it has now.
        self.pairs: list[tuple[str, Test, Test]] = []
        self.removed: list[tuple[str, Test]] = []
        self.added: list[tuple[str, Test]] = []
        self.new_lines: dict[str, set[str]] = {}
        for change in changes:
            if has_tests(change.path):
                self._pair_by_name(change)
        self.deleted = {change.path for change in changes if not change.new}
        self._pair_the_rest()
        #: The functions outside a test, in each file that has assertions there.
        self.helpers = {
            name
            for _, _, rest in self.pairs
            if not rest.name and rest.assertions
            for name in _DEFINED.findall("\n".join(rest.lines))
        }
        self.pairs += [(path, _NO_TEST, new) for path, new in self.added]
        self.pairs = [pair for pair in self.pairs if pair[1].lines != pair[2].lines]
        uses_helper = any(
            new.name and _calls(old, new) & self.helpers for _, old, new in self.pairs
        )
        #: The assertions that are in a new place, where they still run.
        self.arrived: set[str] = set()
        for _, old, new in self.pairs:
            if new.name or uses_helper:
                self.arrived |= set(map(_shape, new.assertions)) - set(map(_shape, old.assertions))
        self._gone: _Gone | None = None

    def _in_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise TimeoutError

    def _each_in_time(self) -> Iterator[Change]:
        for change in self.changes:
            self._in_time()
            yield change

    @property
    def gone(self) -> _Gone:
        self._in_time()
        self._gone = self._gone or _Gone(self._each_in_time())
        return self._gone

    def _pair_by_name(self, change: Change) -> None:
        self._in_time()
        path, name = change.path, language(change.path) or ""
        olds, news = source.tests(change.old, name), source.tests(change.new, name)
        self.new_lines[path] = {line for test in news for line in test.lines}.difference(
            *(test.lines for test in olds)
        )
        # Tests in two groups can share a name, so those that did not change find each other first.
        for length in (None, 0):
            waiting: dict[tuple[str, ...], list[Test]] = {}
            for new in reversed(news):
                waiting.setdefault((new.name, *new.lines[:length]), []).append(new)
            alone = []
            for old in olds:
                if same := waiting.get((old.name, *old.lines[:length])):
                    self.pairs.append((path, old, same.pop()))
                else:
                    alone.append(old)
            olds = alone
            news = sorted((t for each in waiting.values() for t in each), key=lambda t: t.number)
        self.removed += [(path, old) for old in olds]
        self.added += [(path, new) for new in news]

    def _pair_the_rest(self) -> None:
        """A moved test keeps its name, and a renamed test keeps most of its words."""
        free = {number: _body(new) for number, (_, new) in enumerate(self.added)}
        named: dict[str, list[int]] = {}
        for number, (_, new) in enumerate(self.added):
            named.setdefault(new.name, []).append(number)
        alone = []
        for path, old in self.removed:
            self._in_time()
            words = _body(old)
            same = [number for number in named.get(old.name, []) if number in free]
            scores = [
                (len(words & free[number]) / (len(words | free[number]) or 1), -number)
                for number in same[:_MOST_CANDIDATES] or free
            ]
            score, number = max(scores, default=(0, 0))
            if same or score >= _ALIKE:
                del free[-number]
                self.pairs.append((self.added[-number][0], old, self.added[-number][1]))
            else:
                alone.append((path, old))
        self.removed, self.added = alone, [self.added[number] for number in free]

    def _removed_tests(self) -> Iterator[Finding]:
        written = {path: _words(lines) for path, lines in self.new_lines.items()}
        for path, old in self.removed:
            self._in_time()
            words = _body(old)
            is_merged = words and len(words & written[path]) >= _CONTAINED * len(words)
            is_split = old.assertions and self.arrived.issuperset(map(_shape, old.assertions))
            if is_merged or is_split or self.gone.explains("\n".join(old.lines)):
                continue
            if not (path in self.deleted and _stem(path) in self.gone.files):
                yield Finding(path, old.number, "test-removed", old.name, old.name)

    def _lost_assertions(self, old: Test, new: Test) -> list[Line]:
        had, has = set(map(_shape, old.assertions)), set(map(_shape, new.assertions))
        lost = [line for line in old.assertions if _shape(line) not in has]
        gained = [line for line in new.assertions if _shape(line) not in had]
        lost = [line for line in lost if _shape(line) not in self.arrived]
        if new.assertions:
            lost = [line for line in lost if not _STEP_CHECK.search(line.text)]
        if len(lost) <= len(gained) or len(new.assertions) >= len(old.assertions):
            return []
        written = "\n".join(set(new.lines) - set(old.lines))
        if any(name in self.helpers or _CHECKER.match(name) for name in _calls(old, new)):
            return []
        if gained and _WHOLE_VALUE.search(written):
            return []
        if self.gone.explains("\n".join(set(old.lines) - set(new.lines))):
            return []
        values = _literals(written)
        lost = [line for line in lost if not (gained and set() < _literals(line.text) <= values)]
        # Each new assertion stands for the lost one that is most like it.
        words = _words(line.text for line in gained)
        lost.sort(key=lambda line: -len(_words([line.text]) & words))
        return sorted(lost[len(gained) :])

    def findings(self) -> Iterator[Finding]:
        yield from self._removed_tests()
        # What leaves one place outside a test can arrive in another, as when a file is renamed.
        left: Counter[str] = Counter()
        for _, old, new in self.pairs:
            left += Counter(_marks(old)) - Counter(_marks(new)) if not old.name else Counter()
        created = {change.path for change in self.changes if not change.old}
        for path, old, new in self.pairs:
            self._in_time()
            found = []
            for kind in ("skip", "only", "tautology"):
                # A test that never ran in some places loses nothing there.
                is_new = old is _NO_TEST or (not new.name and path in created)
                had, has = (_of_kind(each, kind, is_new) for each in (old, new))
                shapes = set(map(_shape, had))
                fresh = [line for line in has if _shape(line) not in shapes]
                for line in (fresh or has)[: max(len(has) - len(had), 0)]:
                    if not new.name and left[_shape(line)] > 0:
                        left[_shape(line)] -= 1
                    else:
                        found.append(Finding(path, line.number, kind, line.text, new.name))
            yield from found
            if new.name and not found:
                for line in self._lost_assertions(old, new):
                    yield Finding(path, line.number, "assertion-removed", line.text, new.name)


def _marks(test: Test) -> list[str]:
    return [*(_shape(skip.line) for skip in test.skips), *map(_shape, test.tautologies)]


def _of_kind(test: Test, kind: str, is_new: bool) -> list[Line]:
    if kind == "tautology":
        return test.tautologies
    return [
        skip.line
        for skip in test.skips
        if skip.kind == kind
        if kind == "only" or not skip.has_condition or not (is_new or _is_in_helper(test, skip))
    ]


def _is_in_helper(test: Test, skip: source.Skip) -> bool:
    return not test.name and not re.match(r"@|pytestmark|describe", skip.line.text)


def findings(changes: list[Change], deadline: float = float("inf")) -> list[Finding]:
    """Raises TimeoutError after the deadline, which is a time of `time.monotonic`."""
    found = list(_Comparison(changes, deadline).findings())
    for path, old, new in changes:
        if path == SETTINGS:
            found += [
                Finding(path, line, "check-loosened", text, name)
                for name, line, text in settings.loosened(old, new)
            ]
    return sorted(found)
