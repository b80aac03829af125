"""Ask one classifier family about shell text, in a throwaway repository. The text never runs."""

import os
import random

from builder_core.shell import reader
from builder_core.shell.command import Command, Word

WIDGETS = "github.com/acme/widgets"


def enter(machine, monkeypatch):
    """Give this process the machine's environment, and the repository a remote."""
    for name in list(os.environ):
        if name.startswith(("GIT", "XDG_", "GH_", "GL_", "GLAB_")):
            monkeypatch.delenv(name)
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)
    machine.git("remote", "add", "origin", "git@github.com:acme/widgets.git")
    return machine


def last(machine, text):
    return reader.read(text, str(machine.repo))[-1]


def seen(family, machine, text):
    """Each send as `KIND DESTINATION`, with `.` for the usual repository and `?` for a guess."""
    return [
        f"{send.kind} {send.destination.replace(WIDGETS, '.')}{'' if send.exact else ' ?'}"
        for send in family.sends(last(machine, text))
    ]


def table(text):
    """Rows of `COMMAND => SEND; SEND`. A row with no arrow sends nothing."""
    rows = (line.strip().partition(" => ") for line in text.strip().splitlines())
    return [(command, sends.split("; ") if sends else []) for command, _, sends in rows]


def odd_commands(programs, words, count=3000):
    """The same mixes of good and bad words on each run."""
    chance = random.Random(1)
    pool = [*words.split(), "", "-", "--", "=", ":", "@", "/", "\0", "\udcff", "é", "[", Word("$X")]
    for _ in range(count):
        chosen = chance.choices(pool, k=chance.randrange(6))
        yield Command([*chance.choice(programs).split(), *chosen], cwd=None)
