"""Tables of shell text, and the commands that each one runs."""

from __future__ import annotations

import shlex
import subprocess
import sys

import pytest

from builder_core.shell.command import Command, Word
from builder_core.shell.reader import UnreadableError, read

SETUP = {"cd", "pushd", "popd", "export", "local", "set", "shift", "read", "unset", "exit"}


def commands(text: str) -> list[Command]:
    return read(text, "/repo", {"HOME": "/home/me"})


def summary(text: str) -> str:
    """Commands joined by ; and words by a comma. A word of unknown value starts with ?."""
    return "; ".join(
        ",".join("?" * isinstance(word, Word) + word for word in command.words)
        for command in commands(text)
        if command.program not in SETUP
    )


def named_x(text: str) -> Command:
    (command,) = (command for command in commands(text) if command.program == "x")
    return command


SYNTAX = [
    ("", ""),
    ("# a; b\nc d#e # f", "c,d#e"),
    (r"""a 'b c' "d\"e\f" g\ h '' $'i\tj\x41\'' $"k" $""", "a,b c,d\"e\\f,g h,,i\tjA',k,$"),
    ("gi\\\nt \\\n push\r\nb\r\n", "git,push; b"),
    ("a && b ||\n c | d |& e & ! f; time (g)", "a; b; c; d; e; f; g"),
    ("if a; then b; elif c; then d; else e; fi", "a; b; c; d; e"),
    ("while a; do b; done; until c\ndo d\ndone", "a; b; c; d"),
    ("for i in $(a) b; do c $i; done", "a; c,?$i"),
    ("for ((i=0; i<$(a); i++)); do b; done; for i do c; done", "a; b; c"),
    ("select i in a b; do c; done; for i (a b) d", "c; d"),
    ("case $(a) in (b|c) d;; @(e|f)) g;& *) h\nesac", "a; d; g; h"),
    ("a $(case b in b) c;; esac)", "c; a,?$(case b in b) c;; esac)"),
    ("[[ $(a) =~ ^(b|[^)]+)#$ && c < d ]] && e", "a; e"),
    ("(( i = 1 << $(a) )); b $((2 > 1))", "a; b,?$((2 > 1))"),
    ("((a); (b)); v=$((c) | d)", "a; b; c; d"),
    ('a "${v:-$(b "}")}"', 'b,}; a,?${v:-$(b "}")}'),
    ("a \"${v:-'$(b)'}\"", "b; a,?${v:-'$(b)'}"),
    ("v=`a \\`b\\``", "b; a,?`b`"),
    ("a <(b) > >(c)", "b; c; a,?<(b)"),
    ("a !(b|c) *.py(.om[1]) app/(auth)/d", "a,!(b|c),*.py(.om[1]),app/(auth)/d"),
    ("a if then } done; { b }", "a,if,then,},done; b"),
    ("v=(a # b\n $(c)); declare -A m=([k]=$(d))", "c; d; declare,-A,?m=$m"),
    ("m[$(a)]=1 b", "a; b"),
    ("f() { a $1; }; b; f c", "b; a,c"),
    ("function f { a $1; }", "a,?$1"),
    ('run() { "$@"; }; time run a "b c"', "a,b c"),
    ('git() { command git -P "$@"; }; git push', "git,-P,push"),
    ("(a() { b; }); a", "a; b"),
    ("f() { a; }; while b; do f; f() { c; }; done", "b; f; a; c"),
    ("a {b,c{d,e}} {1..3} {f} '{g,h}' @{u}", "a,b,cd,ce,1,2,3,{f},{g,h},@{u}"),
    ("a {1..999999999}", "a,?{1..999999999}"),
    ("a <<A <<-'B'; b\ngit push's $(c)\nA\n\t$(d)\n\tB\ne", "c; a; b; e"),
    ("a <<E\nb\nc", "a"),
    ("a <<E\nan odd ` mark\nE\nb", "a; b"),
    ("a <<E\nb\\\nE\nc\nE\nd", "a; d"),
    ("a '<<E'\nb", "a,<<E; b"),
    ("a \"$(cat <<'E'\nit's (b\nE\n)\"", "cat; a,it's (b"),
    ('a "$(cat <<E\nb\nE)"; c', "cat; a,b; c"),
    ('a "see `f(`"', "a,?see `f(`"),
]

VALUES = [
    ("U=http://localhost:3000; a $U/b", "a,http://localhost:3000/b"),
    ('G="git push"; $G; "$G"', "git,push; git push"),
    ('U="localhost:$P"; a $U', "a,?localhost:$P"),
    ('c=(a "b c"); c+=(d); "${c[@]}"', "a,b c,d"),
    ("v=1; v+=2; a ${v} ${v:-3} ${w:-3} ${v%2}", "a,12,12,?${w:-3},?${v%2}"),
    ('v=; a $v "$v"', "a,"),
    ("a ~ ~/b '~' ~c $HOME $PWD", "a,/home/me,/home/me/b,~,?~c,/home/me,/repo"),
    ("v=1; v=2 a $v; b $v", "a,1; b,1"),
    ("v=1; (v=2); v=3 | a; v=4 & b $v", "a; b,1"),
    ("v=1; a && v=2 && b $v; c $v", "a; b,2; c,?$v"),
    ("v=1; a || v=2 && b $v", "a; b,?$v"),
    ("v=1; if a; then v=2; else b $v; fi", "a; b,?$v"),
    ("v=1; while a; do b $v; v=2; done", "a; b,?$v"),
    ("v=1; while a; do b $v; while c; do v=2; done; done", "a; b,?$v; c"),
    ("v=1; read v; a $v", "a,?$v"),
    ("v=1; ((v++)); a $v", "a,?$v"),
    ("v=1; . ./env; a $v", "./env; a,?$v"),
    ("v=1; f() { v=2; }; f; a $v", "a,2"),
    ("v=1; f() { local v=2; }; f; a $v", "a,?$v"),
    ("v=1; export w=2; sh -c 'a $v $w $1' sh 3", "a,?$v,2,3"),
    ("v=a,b; IFS=,; c $v", "c,a,b"),
    ("set -- a b; shift; c $1", "c,b"),
    ('sh -c "a $(b)"', "b; a,?$(b)"),
]

WRAPPED = [
    ("env -S 'a b' c", "a,b,c"),
    ("env", "env"),
    ("command -v a", "command,-v,a"),
    ("sudo -l a", "sudo,-l,a"),
    ("su - me -c 'a; b'", "a; b"),
    ("sudo -i <<< a", "a"),
    ("flock /l -c 'a; b'", "a; b"),
    ("script -q /dev/null -c 'a b'; script -q /dev/null c d", "a,b; c,d"),
    ("watch -n 5 'a | b'", "a; b"),
    ("trap 'a' EXIT; trap - EXIT", "trap,a,EXIT; a; trap,-,EXIT"),
    ("alias p='a b'", "alias,p=a b; a,b"),
    ("xargs -n1 a; xargs -I% b c/% d", "a,?{}; b,?c/%,d"),
    ("parallel -j2 a {} ::: b; parallel ::: 'c d'", "a,?{}; c,d"),
    ("find . -exec a {} + -ok b \\;", "find,.,-exec,a,{},+,-ok,b,;; a,?{}; b"),
    ("fd c -x a", "fd,c,-x,a; a,?{}"),
    ("echo 'a b' | sh; printf '%s\\n' c d | bash", "echo,a b; a,b; printf,%s\\n,c,d; c; d"),
    ("cat <<'E' | bash -s b\na $1\nE", "cat; a,b"),
    ("bash <(echo a)", "echo,a; a"),
    ("a | bash", "a; bash"),
    ("bash -x s.sh a; bash -n s.sh", "s.sh,a; bash,-n,s.sh"),
    ("python3.12 -u -m a b; python s.py -m c", "a,b; python,s.py,-m,c"),
    ("npx -y a@2 b; bunx @s/c@1; uvx d==3; npx -c 'e f'", "a,b; @s/c; d; e,f"),
    ("uv sync; npm run a; docker exec a b", "uv,sync; npm,run,a; docker,exec,a,b"),
]


@pytest.mark.parametrize(("text", "expected"), SYNTAX + VALUES + WRAPPED)
def test_commands(text: str, expected: str) -> None:
    assert summary(text) == expected


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("cd a/../b && x", "cwd", "/repo/b"),
        ("mkdir a && cd a; x", "cwd", "/repo/a"),
        ("cd a || exit 1; x", "cwd", "/repo/a"),
        ("(cd a); cd b | c; cd d & x", "cwd", "/repo"),
        ("{ cd a; }; eval cd b; x", "cwd", "/repo/a/b"),
        ("cd; x", "cwd", "/home/me"),
        ("cd a; cd -; x", "cwd", "/repo"),
        ("pushd a; pushd b; popd; x", "cwd", "/repo/a"),
        ("cd $D; x", "cwd", None),
        ("a && cd b; x", "cwd", None),
        ("for i in 1 2; do x; cd ..; done", "cwd", None),
        ("env -C a uv --directory b run x", "cwd", "/repo/a/b"),
        ("A=1; export B=2; C=3 env D=4 x", "env", {"B": "2", "C": "3", "D": "4"}),
        ("(export A=1); export B=2 C=3; unset B; env -u C x", "env", {}),
        ("A=1 bash -c x", "env", {"A": "1"}),
        ("x <<-E\n\ta $HOME\n\tE", "stdin", "a /home/me\n"),
        ("x <<< a", "stdin", "a\n"),
        ("echo -n a | sudo x", "stdin", "a"),
        ("{ echo a; echo b; } | x", "stdin", "a\nb\n"),
        ("a | x", "stdin", None),
        ("a | x", "has_input", True),
        ("x < /dev/null", "has_input", False),
        ("cat a b | x", "reads", ("a", "b")),
        ("x < a", "reads", ("a",)),
        ("{ x > a 2>&1 &>> b 3>&-; } >| c", "writes", ("c", "a", "b")),
        ("sudo uv run python -m x", "via", ("sudo", "uv run", "python -m")),
    ],
)
def test_context(text: str, field: str, expected: object) -> None:
    assert getattr(named_x(text), field) == expected


def test_a_bare_redirect_has_no_words() -> None:
    (command,) = commands("> a")
    assert (command.words, command.writes) == ([], ("a",))


@pytest.mark.parametrize(
    "text",
    [
        *("x", "x;", "cd a && x", "a; x", "x && b", "a | x", "(x)", "a || b && x"),
        *("cd a || exit 1; x", "set -o pipefail; x | tail", "bash -c 'a; x'", "timeout 5 x"),
        *("(exit 0); x", "f() { x; }; f"),
    ],
)
def test_decides_status(text: str) -> None:
    assert named_x(text).decides_status


@pytest.mark.parametrize(
    "text",
    [
        *("x || true", "x | tail", "x; b", "x &", "! x", "a || x", "x && a || b", "exit 0; x"),
        *("a && exit; x", "exec a; x", "a $(x)", "while a; do x; done", "if a; then x; fi"),
        *("xargs x", "find -exec x \\;", "watch x", "setsid x", "bash -c x; a", "f() { x; }"),
        *("trap 'exit 0' EXIT; x", "exit 0; sh -c x", "f() { return; x; }; f", "set -n; x"),
        *("set -o pipefail; sh -c 'x | a'", "set -o pipefail; set +o pipefail; x | a"),
    ],
)
def test_does_not_decide_status(text: str) -> None:
    assert not named_x(text).decides_status


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\nb 'c", "an unclosed ' at line 2, column 3"),
        ('a "b', 'an unclosed "'),
        ("a `b", "an unclosed `"),
        ("a ${b", "an unclosed {"),
        ("a $(b", "no ')' closes"),
        ("if a; then b", "no 'fi' closes"),
        ("case a in b) c;;", "no 'esac'"),
        ("a; fi", "an unexpected 'fi'"),
        ("a )", "an unexpected ')'"),
        ("a &&", "an unexpected end"),
        ("a >", "an unexpected end"),
        ('sh -c "a \'"', "an unclosed '"),
        pytest.param("é" * 1_100_000, "over 2 MB", id="large"),
        pytest.param("a;" * 5001, "over 5,000 commands", id="commands"),
        pytest.param("f() { " + "a;" * 99 + " }; " + "f;" * 99, "over 5,000 commands", id="calls"),
        pytest.param("a " * 50_001, "over 50,000 words", id="words"),
        pytest.param('a "' + "$b" * 50_001 + '"', "over 50,000 words", id="expansions"),
        pytest.param("v=ab; " + "v=$v$v; " * 60, "far more than", id="doubling"),
    ],
)
def test_unreadable(text: str, cause: str) -> None:
    with pytest.raises(UnreadableError) as error:
        commands(text)
    assert cause in error.value.cause


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("( ", " )"),
        ("{ ", "; }"),
        ('a "$(', ')"'),
        ('v="$(', ')"'),
        ('a > "$(', ')"'),
        ('export v="$(', ')"'),
        ("if a; then ", "; fi"),
        ("v=1; while a; do v=2; ", "; done"),
        ("case a in a) ", ";; esac"),
        ("sudo ", ""),
        ("eval ", ""),
    ],
)
def test_depth(opening: str, closing: str) -> None:
    assert named_x(opening * 100 + "x" + closing * 100)
    with pytest.raises(UnreadableError, match="100 levels"):
        commands(opening * 101 + "x" + closing * 101)


def test_imports_nothing_slow() -> None:
    text = "cd a && sudo bash -c " + shlex.quote("printf a{b,c} | xargs d $'e'")
    code = (
        f"import sys; sys.path = {sys.path!r}; "
        f"from builder_core.shell.reader import read; read({text!r}, None); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-S", "-c", code], text=True).split()
    assert not {"re", "shlex", "typing", "dataclasses", "collections", "enum"} & set(loaded)
