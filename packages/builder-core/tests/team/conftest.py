import pytest

from support.machine import commit
from support.teams import Team


@pytest.fixture
def team(machine):
    """A pack, installed and committed in the machine's repository."""
    made = Team(machine)
    made.consumer(machine.repo)
    made.run("install", "--refresh", "off")
    commit(machine)
    return made
