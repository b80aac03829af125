"""How each language writes a comment, a string, a test, and a test that does not run.

Each pattern but `comment` and `string` reads code in which those two are blank. A string keeps
its first character there, as `"`.
"""

from __future__ import annotations

from typing import NamedTuple


class Language(NamedTuple):
    comment: str
    string: str
    #: The line that starts a test. With no group for a name, the next string is the name.
    test: str
    skip: str
    #: What makes the runner leave out all other tests.
    only: str = r"(?!)"
    #: A decorator or attribute that makes a test of the `function` below it.
    mark: str = r"(?!)"
    function: str = r"(?!)"


def _block(start: str, end: str) -> str:
    """One that is never closed takes the rest of the file, which keeps the search linear."""
    return rf"{start}(?:\\[\s\S]|[^\\])*?(?:{end}|\\?\Z)"


_DOUBLE = r'"(?:\\[\s\S]|[^"\\\n])*"?'
_SINGLE = r"'(?:\\[\s\S]|[^'\\\n])*'?"
_CHARACTER = r"'(?:\\[^'\n]{0,9}|\\'|[^'\\\n])'"
_TRIPLE = _block('"""', '"""')
_QUOTES = f"{_DOUBLE}|{_SINGLE}"
_SLASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_REGEX = r"(?:(?<=[(,=:])|(?<=[(,=:~] ))/(?:\\.|[^/\\\n]){1,300}/"
_HEREDOC = r"""<<[<~-]['"]?(?P<end>[A-Z_]+)\b[\s\S]*?(?:\n[ \t]*(?P=end)\b|\Z)"""
_METHOD = r"(\w+|`[^`\n]+`) ?\("
_CHAIN = r"(?:\.\w+){0,3}"
_JS_BLOCK = r"(?<![.\w])(?:it|test|describe|context|suite|specify)"

LANGUAGES = {
    "python": Language(
        comment="#.*",
        string="|".join([_TRIPLE, _block("'''", "'''"), _QUOTES]),
        test=r"^\s*(?:async )?def (test\w*)",
        skip=r"\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)\("
        r"|@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b|\.skipTest\("
        r"|\braise (?:unittest\.)?SkipTest|\b__test__ = False",
    ),
    "script": Language(
        comment=_SLASHES,
        string="|".join([_block("`", "`"), _QUOTES, _REGEX]),
        test=rf"^\s*(?:[xf]?it|x?test|specify|Deno\.test)(?!\.(?:describe|step|use)){_CHAIN}"
        r'(?:\(.*\))?\(\s*(?:"|$)|^\s*(?:it|test)\.each\b',
        skip=rf"{_JS_BLOCK}{_CHAIN}\.(?:skip|skipIf|fixme|fail|fails|failing)\b"
        r"|(?<![.\w])x(?:it|test|describe|context)[(.]|\b(?:this|t|ctx)\.skip\("
        r"|\b(?:it|test|describe)\(.*\{ ?skip: (?!false)",
        only=rf'{_JS_BLOCK}{_CHAIN}\.only\b|(?<![.\w])f(?:it|describe)\("',
    ),
    "go": Language(
        comment=_SLASHES,
        string=f"`[^`]*`?|{_DOUBLE}|{_CHARACTER}",
        test=r'^func (?:\(.*?\) )?((?:Test|Fuzz)(?!Main\b)\w*)\(|^\s*[FXP]?It\("',
        skip=r"(?:\b(?:t|tb)|\.T\(\))\.Skip(?:f|Now)?\(|^\s*[XP](?:It|Describe|Context)\(",
        only=r"^\s*F(?:It|Describe|Context)\(",
    ),
    "rust": Language(
        comment=_SLASHES,
        string=r'\bb?r(?P<fence>#*)"[\s\S]*?(?:"(?P=fence)|\Z)|'
        + "|".join([_block('"', '"'), _CHARACTER]),
        test=r"(?!)",
        mark=r"#\[(?:\w+::)?(?:test|rstest|test_case)\b",
        function=r"\bfn (\w+)",
        skip=r"#\[(?:cfg_attr\(.*)?\bignore\b",
    ),
    "ruby": Language(
        comment=r"#.*|(?<![^\n])=begin[\s\S]*?(?:\n=end|\Z)",
        string=f"{_HEREDOC}|{_QUOTES}|{_REGEX}",
        test=r'^\s*def (test_\w+)|^\s*[xf]?(?:it|specify|scenario|test)[ (]+["{]',
        skip=r'^\s*(?:skip|pending)(?:\s*$|[ (]+"| if | unless )|, (?::skip\b|skip: (?!false))'
        r"|^\s*x(?:it|specify|scenario|describe|context)\b",
        only=r'^\s*f(?:it|describe|context)[ (]+["A-Z]|, (?::focus\b|focus: true).* do\b',
    ),
    "java": Language(
        comment=_SLASHES,
        string=f"{_TRIPLE}|{_DOUBLE}|{_CHARACTER}",
        test=r'^\s*public void (test\w+)\(|^\s*x?(?:test|it|should)\("',
        mark=r"@(?:Parameterized|Repeated)?Test\b",
        function=rf"\b(?:void|fun) {_METHOD}",
        skip=r"@(?:Disabled\w*|Ignore)\b|@Test\(.*enabled ?= ?false|\bassumeTrue\(false"
        r'|^\s*x(?:test|it|should)\("',
    ),
    "csharp": Language(
        comment=_SLASHES,
        string=f'{_TRIPLE}|@"(?:""|[^"])*"?|{_DOUBLE}|{_CHARACTER}',
        test=r"(?!)",
        mark=r"\[(?:Fact|Theory|Test|TestCase|TestMethod|DataTestMethod)\b",
        function=rf"\b(?:void|Task) {_METHOD}",
        skip=r'\bSkip ?= ?"|[\[,] ?(?:Ignore|Explicit)[\](]|\bAssert\.(?:Ignore|Inconclusive|Skip)',
    ),
    "php": Language(
        comment=rf"{_SLASHES}|#(?!\[).*",
        string=f"{_HEREDOC}|{_QUOTES}",
        test=r'\bfunction (test\w+)|^\s*(?:it|test)\("',
        mark=r"#\[Test\]",
        function=r"\bfunction (\w+)",
        skip=r"\bmarkTest(?:Skipped|Incomplete)\(|\}\)->skip\(",
        only=r"\}\)->only\(",
    ),
    "swift": Language(
        comment=_SLASHES,
        string=f"{_TRIPLE}|{_DOUBLE}",
        test=r"\bfunc (test\w+)",
        mark=r"@Test\b",
        function=r"\bfunc (\w+)",
        skip=r"\bXCTSkip|\bXCTExpectFailure\b|@(?:Test|Suite)\(.*\.disabled\b|\bwithKnownIssue\b",
    ),
    "elixir": Language(
        comment=r"#(?!\{).*",
        string=f"{_TRIPLE}|{_QUOTES}",
        test=r'^\s*(?:test|property) "',
        skip=r"@(?:module|describe)?tag (?::skip\b|skip: (?!false))",
    ),
}
