"""Decide whether a piece of work is about a task."""

from __future__ import annotations

import re
import unicodedata
from functools import cached_property
from typing import NamedTuple

from builder_core.intake.tasks import Task
from builder_core.text.quoting import one_line

#: Words that say nothing about which task it is.
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a an as at be by do if in is it no of on or so to up we add all and are bug but can
        for fix has how its new not now our out the too use via was why you also chore does feat
        feature from have into issue make need needs please should task that their them then this
        ticket todo update when will wip with""",
    )
)
#: Scripts with no spaces between words. Each pair of characters stands in for a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W_{_UNSPACED}]{{2,40}})")
_LINK = re.compile(
    r"https?://[^\s<>\"']{1,300}?/(?:issues|pull|pulls|merge_requests|pull-requests)/\d+\b"
    r"|https?://git[^\s<>\"']{1,300}?/tree/[\w./-]*\w"
)
_NUMBER = re.compile(r"(?<![\w&/#.-])(?:[\w.-]+/[\w.-]+)?#[1-9]\d{0,6}\b")


class Sign(NamedTuple):
    """What shows that a task is in motion."""

    #: "reference", "session", "pull_request", "issue" or "branch"
    kind: str
    where: str
    title: str | None
    state: str | None
    why: str
    is_weak: bool


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ies|ied|ing|es|ed|e|y|(?<!s)s)$", "", word)


def key_words(text: str) -> dict[str, str]:
    """Each word that carries meaning, by its stem. A word has only letters and digits."""
    words = (pair or word for pair, word in _WORD.findall(_folded(text[:1000])))
    return {_stem(word): word for word in words if word not in _FILLER}


class Work:
    """A session, a pull request, an issue or a branch."""

    def __init__(
        self, kind: str, where: str, names: list[str], state: str | None = None, body: str = ""
    ) -> None:
        self.kind = kind
        self.where = where
        #: Its title first, then other short texts such as its branch.
        self.names = [name for name in names if name]
        self.state = state
        self.text = _folded("\n".join([*self.names, body]))

    @cached_property
    def stems(self) -> list[set[str]]:
        return [set(key_words(name)) for name in self.names]

    def sign(self, why: str, *, is_weak: bool) -> Sign:
        title = one_line(self.names[0], 200) if self.names else None
        return Sign(self.kind, one_line(self.where), title, self.state, why, is_weak)


def _pattern(name: str) -> re.Pattern[str]:
    """An id such as 7 occurs everywhere, so it counts only after a word such as "task"."""
    is_distinct = len(name) >= (5 if name.isdigit() else 3) and not name.isalpha()
    before = r"(?<![^\W_])" if is_distinct else r"\b(?:task|ticket|card|id)[\s:#/_-]{1,3}"
    return re.compile(before + re.escape(name) + r"(?![^\W_])")


def _is_near(task: set[str], name: set[str], *, is_over: bool) -> bool:
    shared, shorter = len(task & name), min(len(task), len(name))
    if not shared:
        return False
    if is_over:  # a long history shares two words with almost any task
        return shared * 3 >= len(task) * 2
    return shared >= min(2, shorter) and shared * 2 >= shorter


def signs(task: Task, works: list[Work]) -> list[Sign]:
    """The works that name the task or resemble its title, the closest first."""
    names = [(name, _folded(name)) for name in filter(None, [*task.ids, task.url])]
    patterns = [(name, folded, _pattern(folded)) for name, folded in names]
    words = key_words(task.title)
    stems, title = set(words), _folded(task.title)
    strong, weak = [], []
    for work in works:
        named = [n for n, folded, p in patterns if folded in work.text and p.search(work.text)]
        if named:
            strong.append(work.sign(f"it names {one_line(named[0])}", is_weak=False))
        elif work.text.startswith(title + "\n"):
            strong.append(work.sign("it has the same title", is_weak=False))
        else:
            is_over = work.state in ("closed", "merged")
            near = [name & stems for name in work.stems if _is_near(stems, name, is_over=is_over)]
            shared = [word for stem, word in words.items() if any(stem in each for each in near)]
            if shared:
                weak.append((len(shared), work.sign(f"shares {', '.join(shared)}", is_weak=True)))
    return strong + [sign for _, sign in sorted(weak, key=lambda pair: -pair[0])]


def references(task: Task) -> list[Sign]:
    """What the task itself points to. A bare #12 is weak, since it can be an order's number."""
    certain = dict.fromkeys([*task.references, *_LINK.findall(task.everything)])
    numbers = dict.fromkeys(_NUMBER.findall(f"{task.title}\n{task.body}"))
    return [
        Sign("reference", one_line(where), None, None, "the task names it", is_weak)
        for where, is_weak in [
            *((where, False) for where in certain),
            *((n, n.startswith("#")) for n in numbers if n not in certain and n not in task.ids),
        ]
    ]


def has_mark(task: Task, mark: str) -> bool:
    """The mark is a whole label, or a whole word of the title."""
    word = re.compile(rf"(?<![\w-]){re.escape(_folded(mark))}(?![\w-])")
    return _folded(mark) in map(_folded, task.labels) or bool(word.search(_folded(task.title)))
