"""What each git gate refuses and what it lets through."""

from support.gates import commit, gated, passes, refusal


def test_a_subject_must_follow_the_convention(machine):
    gated(machine)
    assert "TYPE: summary" in refusal(commit(machine, "wip"))
    passes(commit(machine))
