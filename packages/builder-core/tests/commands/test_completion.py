"""Shell completion: the words, and each script in its real shell."""

import pytest

from support.real import need


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("d", "doctor decide decisions dev"),
        ("team h", "hold"),
        ("doctor --json cla", "claude"),
        ("decide x --by ", "agent person"),
        ("decide x --why ", ""),
        ("rules add allow pub", "publish"),
        ("sessions list --harness ope", "opencode"),
        ("sync --r", "--remove"),
        ("prove -- make --", ""),
        ("nothing ", ""),
    ],
)
def test_the_words_come_from_the_parsers(machine, typed, offered):
    printed = machine.tooling("completion", "bash", "--", *typed.split(" ")).stdout
    assert printed.split() == offered.split()


SCRIPTS = {
    "bash": 'eval "$(builder completion bash)"; COMP_WORDS=(builder rules add ""); COMP_CWORD=3; '
    '_builder; echo "${COMPREPLY[@]}"',
    "zsh": 'autoload compinit; compinit -uD; eval "$(builder completion zsh)"; '
    'compadd() { echo ${(P)2}; }; words=(builder rules add ""); CURRENT=4; $_comps[builder]',
    "fish": "builder completion fish | source; complete -C 'builder rules add '",
}


@pytest.mark.parametrize("shell", SCRIPTS)
def test_a_real_shell_gets_the_words(machine, shell):
    (machine.bin / "builder").symlink_to(machine.launcher)
    assert machine.run(need(shell), "-c", SCRIPTS[shell]).stdout.split() == ["allow", "ask", "deny"]
