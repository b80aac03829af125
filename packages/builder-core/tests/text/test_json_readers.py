"""Seeded property tests: builder's JSON readers and editor agree with the standard library."""

import json
import random

import pytest

from builder_core.text import jsonc, payload

WORDS = ["", "a", "é☃", 'q"', "//", "/*x*/", "\\", "a,b]", "\n", "plugin", "\U0001f600"]


def value(rng, depth=3):
    kind = rng.randrange(6 if depth else 4)
    if kind == 4:
        return [value(rng, depth - 1) for _ in range(rng.randrange(4))]
    if kind == 5:
        return {rng.choice(WORDS): value(rng, depth - 1) for _ in range(rng.randrange(4))}
    return [rng.choice(WORDS), rng.randrange(-(10**20), 10**20), rng.random(), None][kind]


def untidy(rng, item):
    """JSON with comments, odd spaces and trailing commas."""

    def gap():
        return rng.choice(["", " ", "\t", "\r\n  ", ' /* c, "] */ ', " // c [\n"])

    if not isinstance(item, (list, dict)):
        return json.dumps(item, ensure_ascii=False)
    parts = [
        gap()
        + (
            f"{json.dumps(k)}{gap()}:{untidy(rng, item[k])}"
            if isinstance(item, dict)
            else untidy(rng, k)
        )
        + gap()
        for k in item
    ]
    body = ",".join(parts) + (rng.choice(["", ","]) if parts else "") + gap()
    return f"[{body}]" if isinstance(item, list) else f"{{{body}}}"


def test_payloads_read_as_json_does_and_cut_ones_raise():
    rng = random.Random(1)
    for _ in range(500):
        item = {"k": value(rng)}
        text = json.dumps(item, ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 1]))
        assert payload.decode(text.encode()) == item
        with pytest.raises(ValueError):
            payload.decode(text[: rng.randrange(len(text))].encode())


def test_answers_are_written_as_json_does():
    for word in WORDS:
        assert payload.dumps({word: {"k": word}}) == json.dumps({word: {"k": word}})


def test_adding_an_item_keeps_every_other_value_and_comment():
    rng = random.Random(3)
    for _ in range(1000):
        items = [rng.choice(WORDS) for _ in range(rng.randrange(3))]
        members = {"a": value(rng), "plugin": items, "z": {"plugin": ["other"]}}
        document = {key: each for key, each in members.items() if rng.random() < 0.6}
        text, item = rng.choice(["", "\ufeff"]) + untidy(rng, document), rng.choice(WORDS)
        edited = jsonc.with_item(text, "plugin", item)
        assert jsonc.loads(edited) == {**document, "plugin": [*document.get("plugin", []), item]}
        rest = iter(edited)
        assert all(character in rest for character in text)


def test_removing_an_item_keeps_every_other_value_and_comment():
    rng = random.Random(2)
    for _ in range(1000):
        items = [rng.choice(WORDS) for _ in range(rng.randrange(1, 5))]
        document = {"a": value(rng), "plugin": items, "z": {"plugin": ["other"]}}
        text = rng.choice(["", "\ufeff"]) + untidy(rng, document)
        assert jsonc.loads(text) == document
        index = rng.randrange(len(items))
        edited = jsonc.without_item(text, "plugin", index)
        del items[index]
        assert jsonc.loads(edited) == document
        assert [edited.count(mark) for mark in ("/* c", "// c", "\ufeff")] == [
            text.count(mark) for mark in ("/* c", "// c", "\ufeff")
        ]


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("[1e999, -1e999, Infinity, NaN]", "[1e999, -1e999, 1e999, null]"),
        ("[1e22, true, null]", "[1e+22, true, null]"),
        ("9" * 5000, "1e999"),
        ("9" * 400, "9" * 400),
    ],
    ids=["not finite", "plain", "too long for Python", "long"],
)
def test_each_number_is_written_as_strict_json(given, written):
    assert payload.dumps(payload.loads(given)) == written
    json.loads(written, parse_constant=pytest.fail)


def test_a_key_that_is_no_string_becomes_one():
    fields = {2: 1, 1.5: 2, None: 3, True: 4}
    assert payload.dumps(fields) == json.dumps(fields)
