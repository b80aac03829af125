"""The tests in one source file. Indentation says where each ends, so one reader fits them all."""

from __future__ import annotations

import re
from typing import NamedTuple

from builder_core.record.weakened.languages import LANGUAGES, Language

#: A longer line is data, or is minified. The cut also bounds the cost of each pattern.
_WIDTH = 400
_STATEMENT_LINES = 12
_ASSERTION = re.compile(
    r"(?<![\w.])(?:(?:self|this|t|s|Assert|Assertions)\.)?(?:_?assert|refute|XCTAssert|XCTFail)"
    r"|\b(?:require|Assert|\w+Assert)\.\w|(?<![\w.])[eE]xpect(?:\.soft|\.poll|Exception\w*)? ?[({]"
    r"|\bis_expected\b|\bpytest\.(?:raises|warns|fail)\b|\.assert_\w+\(|\.[sS]hould\w*[.( ]"
    r"|\bt\.(?:Error|Fatal|Fail|is|deepEqual|throws)\w*\(|\.(?:must|wont)_\w| should[A-Z]\w* "
)
_SAME = r"""(?P<same>[\w.$-]+|"[^"]*"|'[^']*')"""
_END = r"\s*(?:[,;)]|$)"
_TAUTOLOGY = re.compile(
    rf"\bassert(?:\.ok|\.?_?(?:is)?true)?!?[ (]+(?:t, )?(?:true|1|not false){_END}"
    rf"|\b(?:assert\.?_?(?:is)?false|refute)[ (]+(?:t, )?false{_END}"
    rf"|(?:\brequire\.true\(t, |XCTAssert(?:True)?\(|#expect\()true{_END}"
    r"|^(?!.*(?:false!?\(|\brefute\b|\bnot \()).*(?: or|\|\|) true\s*(?:,|\)?;?$)"
    r"|\bassert[ (]true (?:or|\|\|) "
    r"|\bexpect\((?:true|1)\)\.to(?:BeTruthy|BeDefined|BeTrue| be_truthy|\.be\.true)",
    re.I,
)
_WITH_ITSELF = [
    re.compile(pattern)
    for pattern in (
        rf"(?:assert(?:True)?!?|#expect)[ (]+{_SAME} ?(?:===?|is) ?(?P=same){_END}",
        rf"(?:[aA]ssert|require)[._]?(?:Are|strict|deep|deepStrict)?(?:[eE]q(?:uals?)?|Same)!?"
        rf"[ (]+(?:t, )?{_SAME}, ?(?P=same){_END}",
        rf"(?:expect|assertThat)\({_SAME}\)(?:\.|->)"
        rf"(?:toBe|to(?:Strict)?Equal|isEqualTo|to eq|to be|to\.equal)[ (](?P=same){_END}",
    )
]
_CONDITION = re.compile(r"\b(?:if|or|unless|else|elif|except|catch|case|rescue|default)\b")
_CONDITIONAL_SKIP = re.compile(
    r"(?i)skip_?(?:if|unless)|importorskip|cfg_attr|Disabled(?:On|If|For)|\.skip\([!\w]+[^\"]*,"
)
_DECORATOR = ("@", "#[", "[")
_CLOSER = re.compile(r"[)\]}{]|end\b")


class Line(NamedTuple):
    number: int
    #: With its strings, and with no comment.
    text: str


class Skip(NamedTuple):
    line: Line
    #: "skip" or "only".
    kind: str
    has_condition: bool


class Test(NamedTuple):
    #: Empty for the part of a file that is in no test.
    name: str
    number: int
    lines: list[str]
    assertions: list[Line]
    skips: list[Skip]
    tautologies: list[Line]


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def split(text: str, language: Language) -> tuple[str, str]:
    """The text with no comments, and the text with no strings either. Each place stays the same."""
    plain, code, done = [], [], 0
    for found in re.finditer(f"(?P<comment>{language.comment})|{language.string}", text):
        between, blank, done = text[done : found.start()], _blank(found[0]), found.end()
        plain += [between, blank if found["comment"] else found[0]]
        code += [between, blank if found["comment"] else '"' + blank[1:]]
    return "".join([*plain, text[done:]]), "".join([*code, text[done:]])


def _depth(code: str) -> int:
    return code.count("(") + code.count("[") - code.count(")") - code.count("]")


def _indent(code: str) -> int:
    return len(code) - len(code.lstrip())


class _File:
    def __init__(self, text: str, language: Language) -> None:
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").expandtabs(4)
        self.plain, self.code = (
            [line[:_WIDTH].rstrip() for line in each.split("\n")] for each in split(text, language)
        )
        self.test, self.skip, self.only, self.mark, self.function = map(
            re.compile,
            (language.test, language.skip, language.only, language.mark, language.function),
        )

    def _title(self, row: int) -> str:
        for at in range(row, min(row + _STATEMENT_LINES, len(self.code))):
            if (start := self.code[at].find('"')) >= 0:
                quote, rest = self.plain[at][start : start + 1], self.plain[at][start + 1 :]
                return rest.partition(quote or '"')[0] or "(no name)"
        return self.plain[row].strip()

    def _end(self, row: int) -> int:
        indent = _indent(self.code[row])
        for at in range(row + 1, len(self.code)):
            code = self.code[at]
            if code and _indent(code) <= indent:
                if _indent(code) < indent or not _CLOSER.match(code, indent):
                    return at
                if self.mark.search(code):
                    return at
        return len(self.code)

    def spans(self) -> list[tuple[str, int, int, int]]:
        """For each test: its name, and the rows of its first decorator, its head and its end."""
        found, row, top, open_brackets, is_marked = [], 0, 0, 0, False
        while row < len(self.code):
            code = self.code[row]
            is_marked = is_marked or bool(self.mark.search(code))
            head = self.test.search(code) or (self.function.search(code) if is_marked else None)
            if head:
                start, end = head.span(head.lastindex or 0)
                name = self.plain[row][start:end] if head.lastindex else self._title(row)
                found.append((name.strip("`"), top, row, self._end(row)))
                row = top = found[-1][3]
                open_brackets, is_marked = 0, False
                continue
            row += 1
            if open_brackets > 0 or code.lstrip().startswith(_DECORATOR):
                open_brackets += _depth(code)
            elif code:
                top = row
        return found

    def _statement(self, row: int) -> Line:
        end, depth = row + 1, _depth(self.code[row])
        while depth > 0 and end < min(row + _STATEMENT_LINES, len(self.code)):
            end, depth = end + 1, depth + _depth(self.code[end])
        text = " ".join(" ".join(self.plain[row:end]).split())
        return Line(row + 1, text.replace("( ", "(").replace(", )", ")").replace(" )", ")"))

    def _has_condition(self, row: int) -> bool:
        code = self.code[row]
        near = reversed(self.code[max(row - _STATEMENT_LINES, 0) : row])
        outer = next((line for line in near if line and _indent(line) < _indent(code)), "")
        return bool(_CONDITIONAL_SKIP.search(code) or _CONDITION.search(f"{code} {outer}"))

    def _is_tautology(self, line: Line) -> bool:
        code = self.code[line.number - 1]
        if _TAUTOLOGY.search(code):
            return True
        start = len(" ".join(self.plain[line.number - 1][: code.find('"')].split()))
        found = next(filter(None, (each.search(line.text) for each in _WITH_ITSELF)), None)
        return found is not None and ('"' not in code or found.start() <= start)

    def read(self, name: str, head: int, rows: list[int]) -> Test:
        assertions, skips = [], []
        for row in rows:
            code = self.code[row]
            if _ASSERTION.search(code) and not code.lstrip().startswith(("import ", "use ")):
                assertions.append(self._statement(row))
            kind = "only" if self.only.search(code) else "skip" if self.skip.search(code) else ""
            if name and code.strip() in ("return", "return;") and self._cuts_short(head, row):
                kind = "skip"
            if kind:
                line = Line(row + 1, self.plain[row].strip())
                skips.append(Skip(line, kind, self._has_condition(row)))
        lines = [self.plain[row].strip() for row in rows if self.plain[row]]
        tautologies = list(filter(self._is_tautology, assertions))
        assertions = [each for each in assertions if each not in tautologies]
        return Test(name, head + 1, lines, assertions, skips, tautologies)

    def _cuts_short(self, head: int, row: int) -> bool:
        """A return with more code after it in the same block."""
        after = next(filter(None, self.code[row + 1 : row + _STATEMENT_LINES]), "")
        return row > head and _indent(after) == _indent(self.code[row]) and "case " not in after


def tests(text: str, language: str) -> list[Test]:
    """Each test, and last the rest of the file as a test with no name."""
    file = _File(text, LANGUAGES[language])
    found, done = [], 0
    rest: list[int] = []
    for name, top, head, end in file.spans():
        found.append(file.read(name, head, list(range(top, end))))
        rest += range(done, top)
        done = end
    return [*found, file.read("", 0, [*rest, *range(done, len(file.code))])]
