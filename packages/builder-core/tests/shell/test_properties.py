"""Seeded properties of the shell reader. Real bash runs only stubs that log their arguments."""

from __future__ import annotations

import random
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from builder_core.shell.command import Word
from builder_core.shell.reader import UnreadableError, read

STUBS = ("p", "q", "r")
WORDS = [
    *("a", "-b", "'c d'", '"e; f"', "g\\ h", "''", "i#j", '"it\'s"', "'$(p no)'", '"\\$k \\l"'),
    *("$'m\\tn\\x41'", "o\\\np", "$V", '"$V"', "s${V}t", '"${V:-u}"', "$E", '"$E"', "{v,w}x"),
    *("{1..3}", "'<<Z'", "done", "~/y", '"${A[@]}"', "${A[*]}", '"$(echo z  z)"', "$(echo z  z)"),
    *("`echo a`", "\"$(cat <<'Z'\nit's ) `p no`\nZ\n)\"", "\"$(printf '%s-' a b)\"", "${E:-b}"),
]
START = "V='1  2'; E=; A=(3 '4 5')\n"
# Each form runs each of its holes once, so the reader's list of branches is what bash runs.
FORMS = [
    *("@; @", "@\n@", "{ @; } && { @; }", "! { @; } || { @; }", "( @ )", "{ @; } 2>&1"),
    *("if @; then @; fi", "for i in 1; do @; done", "while @; do @; break; done", ":; time { @; }"),
    *("case a in b|a) @;; esac", ": $( @ )", ': "${N:-$( @ )}"', "W=$( @ )", ": $(( $( @ ) 1 ))"),
    *("[[ a$( @ ) =~ ^(a|b)$ ]]", "# p no\n@", ": <<'Y'\np no $(p no)\nY\n@", "echo | { @; }"),
    *(": <<Y\np no $(q yes)\nY\n@", "for ((n=0; n<1; n++)); do @; n=1; done", "B=($( @ ))"),
]
ARGUMENT_WRAPPERS = [
    *("env -u A B=1", "sudo -u me -E", "doas", "command", "exec", "nohup", "nice -n 5", "time -p"),
    *("ionice -c3", "timeout -k 1 5", "stdbuf -oL", "setsid", "caffeinate -i", "flock -n /l"),
    *("uv run --with a", "uvx --from a", "uv tool run", "pipx run", "poetry run", "pdm run"),
    *("conda run -n a", "npx --yes", "npm exec --", "pnpm -C a exec", "yarn dlx", "bundle exec"),
    *("direnv exec .", "mise exec node@20 --", "dotenv -e a --", "op run --", "doppler run --"),
    *("aws-vault exec a --", "sshpass -p a", "bin/builder prove --", "xargs -I%%"),
]
TEXT_WRAPPERS = ["bash -lc", "sh -ec", "zsh -o pipefail -c", "eval", "su me -c", "bash <<<"]
NOISE = [*"'\"`\\$(){}[]<>|&;#\n =!~,*\0\ud800²", "$(", "${", "<<", "((", "[[ ", " ]]", "$'", "\\U"]
NOISE += [f" {word} " for word in ("if", "fi", "do", "case", "esac", "in", "for", "function", "-")]
NOISE += [f" {word} " for word in ("cd", "popd", "set", "export", "unset", "printf", "find", "-c")]


def simple(rng: random.Random) -> str:
    return " ".join([rng.choice(STUBS), *rng.choices(WORDS, k=rng.randrange(4))])


def script(rng: random.Random, depth: int) -> str:
    if not depth:
        return simple(rng)
    kind = rng.random()
    if kind < 0.15:
        wrapper = rng.choice(("eval", "bash -c", "env C=1 bash -c", "command bash <<<"))
        return f"{wrapper} {shlex.quote(START + script(rng, depth - 1))}"
    if kind < 0.25:
        name = f"f{rng.randrange(10**9)}"
        return f'{name}() {{ {script(rng, depth - 1)}; p "$@" $1; }}; {name} {simple(rng)}'
    first, *rest = rng.choice(FORMS).split("@")
    return first + "".join(script(rng, rng.randrange(depth)) + piece for piece in rest)


@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_bash(seed: int, tmp_path: Path) -> None:
    for name in ("bash", "cat", "env"):
        (tmp_path / name).symlink_to(shutil.which(name) or pytest.skip(f"{name} is missing"))
    for name in STUBS:
        stub = tmp_path / name
        stub.write_text(f'#!/bin/sh\nprintf \'%s\\037\' {name} "$@" END >> "$HOME/log"\n')
        stub.chmod(0o755)
    rng, environ = random.Random(seed), {"PATH": str(tmp_path), "HOME": str(tmp_path)}
    for _ in range(40):
        text = START + script(rng, 4)
        (tmp_path / "log").write_text("")
        result = subprocess.run(
            [tmp_path / "bash", "-c", text],
            env=environ,
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
        )
        records = (tmp_path / "log").read_text().split("\037END\037")[:-1]
        found = [c.words for c in read(text, str(tmp_path), environ) if c.program in STUBS]
        assert found == [record.split("\037") for record in records], (text, result.stderr)
        assert not any(isinstance(word, Word) for words in found for word in words), text


@pytest.mark.parametrize("seed", range(4))
def test_wrappers_change_nothing(seed: int) -> None:
    rng = random.Random(seed)
    for _ in range(300):
        words = [rng.choice(STUBS), *rng.choices(WORDS, k=rng.randrange(4))]
        text = shlex.join(words)
        for _ in range(rng.randrange(1, 6)):
            if rng.random() < 0.3:
                wrapper = rng.choice(TEXT_WRAPPERS)
                text = f"{wrapper} {shlex.quote(text)}"
                # Only a shell can run eval, and xargs keeps its input for itself.
                if wrapper in ("eval", "bash <<<"):
                    text = f"sh -c {shlex.quote(text)}"
            else:
                text = f"{rng.choice(ARGUMENT_WRAPPERS)} {text}"
        assert [command.words for command in read(text, "/")] == [words], text


@pytest.mark.parametrize("seed", range(4))
def test_never_crashes(seed: int) -> None:
    rng = random.Random(seed)
    noise = NOISE + [f" {wrapper} " for wrapper in ARGUMENT_WRAPPERS + TEXT_WRAPPERS]
    for _ in range(1000):
        text = START + script(rng, 3) if rng.random() < 0.6 else ""
        for _ in range(rng.randrange(1, 4 if text else 12)):
            place = rng.randrange(len(text) + 1)
            text = text[:place] + rng.choice(noise) + text[place + rng.randrange(3) :]
        try:
            found = read(text, "/", {"HOME": "/h"})
        except UnreadableError as error:
            assert error.cause
        else:
            assert not any("\0" in word for command in found for word in command.words), text
