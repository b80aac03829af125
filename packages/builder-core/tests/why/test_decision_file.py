"""The text of a decision's file, as builder writes it and as people save it."""

import random

import pytest
import yaml

from builder_core.why.decision import Decision, Link
from builder_core.why.decision_file import name, parse, render

PIECES = [*"`\\\"'#*_[]{}<>|:,-é語 ", "---", "<<<<<<< ", "word", "status: rejected", "``", "😀"]


def text(dice):
    return " ".join("".join(dice.choices(PIECES, k=dice.randint(1, 12))).split()) or "x"


def test_each_decision_comes_back_whole_and_its_front_matter_is_yaml():
    dice = random.Random(1)
    for _ in range(400):
        links = tuple(
            Link(f"a/{text(dice)}\nb", dice.choice([None, 7]), "0a", "1b", dice.random() < 0.5, "2")
            for _ in range(dice.randint(0, 2))
        )
        made = Decision(
            f"{dice.getrandbits(96):024x}", text(dice), text(dice), 1e9, "b" * 24, goal=text(dice)
        )._replace(links=links, file="f")
        written = render(made)
        assert parse(written, "f") == made
        front = yaml.safe_load(written.split("\n---\n")[0])
        assert (front["goal"], len(front.get("links", []))) == (made.goal, len(links))
        assert name(made).isascii() and not set(name(made)) & set("/ \\")


def test_damage_gives_a_decision_or_a_cause():
    dice = random.Random(2)
    whole = render(Decision("a" * 24, "What", "Why", 1e9, links=(Link("a.py", 3, "0a"),)))
    for _ in range(2000):
        start = dice.randrange(len(whole))
        damaged = whole[:start] + dice.choice([*PIECES, "\n"]) + whole[start + dice.randint(0, 9) :]
        try:
            assert parse(damaged, "f").what
        except ValueError as error:
            assert str(error).startswith(("has ", "is "))


@pytest.mark.parametrize(
    "front",
    [
        "about: [src/a.py:12, 'b c']",
        "about: src/a.py:12, b c  # both, for now",
        "about: [src/a.py:12, 'b c']  # both",
        "About:\n- ./src/a.py:12  # the sum\n\n- b c/\n- https://example.invalid/1",
        'links:\n\t- path: src/a.py\n\t  line: 12\n\t- {path: "b c"}',
        "deciders:\n  team: shop\nabout: src\\a.py:12\nlinks: b c",
    ],
)
def test_links_as_people_write_them(front):
    found = parse(f"\n---\n{front}\n---\n#\xa0Cents\nFloats round.", "f")
    assert (found.what, found.why, found.by) == ("Cents", "Floats round.", "person")
    assert set(found.links) == {Link("src/a.py", 12), Link("b c")}


@pytest.mark.parametrize("head", ["Cents\n=====", "```sh\n# a comment\n```\n# Cents"])
def test_the_title_and_the_date_of_a_record_with_no_front_matter(head):
    found = parse(f"{head}\n\nDate: 2001-09-09\n\n## Status\n\nAccepted\n", "f")
    assert (found.what, name(found)[:10]) == ("Cents", "2001-09-09")


@pytest.mark.parametrize(
    ("front", "body", "count"),
    [
        ("status: Superseded by 7", "", 0),
        ("", "## Status\n\nRejected", 0),
        ("", "- **Status:** deprecated", 0),
        ("status: accepted", "Status: rejected", 1),
    ],
)
def test_a_record_that_has_ended_is_about_no_code(front, body, count):
    assert len(parse(f"---\nabout: a.py\n{front}\n---\n# Cents\n{body}", "f").links) == count
