"""`builder prove` sees the failure behind a pipe, and changes nothing else about the text."""

import random

import pytest

from builder_core.record import pipes

HIDDEN = [
    "bad | tail -1",
    "bad 2>&1|tail -1|cat",
    "yes | bad | cat",
    "echo a | bad | cat",
    "set -e; bad | cat",
    "cd . && X=1 bad | cat && echo done",
    "(cd .; bad) | cat",
    "( (bad) | cat) | cat",
    "{ bad | cat; } | cat",
    "bad |\n cat # a | b",
    "for x in a b; do bad | cat; done",
    "for x in a b; do bad; done | cat",
    "if true; then bad | cat; fi",
    "case a in a|b) bad | cat;; (c) ;; esac",
    "f() { bad | cat; }; f",
    "bad <<'END' | cat\nit's | (\nEND\necho after",
    "cat <<END\na | b\nEND\nbad | cat",
    "sh -c 'bad | cat'",
    'bad "$(echo ")|" | cat)" \\| `echo a | cat` | cat',
    "{ seq 200000; bad; } | head -1",
]
FINE = [
    "seq 200000 | head -1",
    "seq 200000 | grep -q 1",
    "yes | head -1",
    "cat /dev/zero | tr '\\0' a | head -c 3",
    "echo a | grep b | cat",
    "! bad | grep other",
    "! bad | grep out",
    "if bad | grep -q out; then echo seen; fi",
    "echo 'bad | cat' \"bad | cat\" $(bad | cat)",
    "bad || echo a | cat",
    "(bad || true) | cat",
    "bad | cat & wait",
    "echo a | while read x; do echo $x; done | cat",
    "echo a | false",
    "echo 'open | cat",
    "echo a | | cat",
]


@pytest.fixture
def compare(machine):
    machine.program("bad", "echo out; exit 3")

    def noted(text, shell):
        notes = machine.write(machine.root / "the notes", "")
        plain = machine.run(shell, "-c", text)
        watched = machine.run(*pipes.watched([shell, "-c", text], str(notes)))
        assert (watched.returncode, watched.stdout) == (plain.returncode, plain.stdout), text
        return set(notes.read_text().split()) - {"0"}

    return noted


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_only_a_hidden_failure_is_noted(compare, shell):
    assert [text for text in HIDDEN if compare(text, shell) != {"3"}] == []
    assert [text for text in FINE if compare(text, shell)] == []


def test_any_mix_keeps_its_output_and_its_status(compare):
    chance = random.Random(1)
    parts = [text for text in HIDDEN + FINE[:-2] if "seq" not in text and "set -e" not in text]
    forms = [
        "{}\n{}",
        "( {}\n) | cat\n{}",
        "{{ {}\n}} && {{ {}\n}}",
        "if true; then {}\nelse {}\nfi",
    ]
    for _ in range(60):
        first, second = chance.sample(parts, 2)
        noted = compare(chance.choice(forms).format(first, second), "sh")
        assert "3" in noted or first not in HIDDEN


def test_text_that_is_no_shell_gives_no_error():
    chance = random.Random(2)
    bits = [*"|&;()\n'\"`\\ #!{}", "$(", "<<", "a", "case ", "if ", "fi", "sh -c "]
    for _ in range(2000):
        text = "".join(chance.choices(bits, k=12))
        assert "|" in text or pipes.watched(["sh", "-c", text], "notes")[2] == text


@pytest.mark.parametrize("words", [["--", "bad | tail -1"], ["--", "bash", "-c", "bad | cat"], []])
def test_prove_fails_with_the_hidden_status(machine, words):
    machine.program("bad", "echo out; exit 3")
    machine.write("builder.json", '{"checks": {"test": "bad | tail -1"}}')
    done = machine.builder("prove", *words, code=3)
    assert done.stdout == "out\n" and "not proved" in done.stderr
    machine.builder("prove", "--check", code=1)
    machine.program("bad", "seq 200000")
    assert "builder: proved" in machine.builder("prove", "--", "bad | head -1").stderr
