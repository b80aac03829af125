"""The sieve must pass all that the index would find, and stop most of the rest."""

import json
import random
import sqlite3
from contextlib import closing

from builder_core.sessions.index import turns
from builder_core.sessions.safe_text import plain
from builder_core.sessions.sieve import Sieve

LETTERS = "aAeEkKsS\u00e9\u00c9\u1eb9\u212a\u017f\u00df\u0130\u0436\u0416\u03c2\u03a3\u4e2d\ufb01"
HIDDEN = ("\x1b[1m", "\x1b]0;t\x07", "\b", "\f", "\x7f", "\x9b2J", "\u202e", "\u0301", "\0")


def test_the_sieve_passes_each_spelling_that_the_index_finds(tmp_path):
    chance, path, found = random.Random(1), tmp_path / "log.jsonl", 0
    pieces = [*LETTERS, *HIDDEN, " ", "-", "\n"]
    texts = ["".join(chance.choices(pieces, k=6)) for _ in range(300)]
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(turns.LAYOUT.tables)
        for number, text in enumerate(texts):
            turns.add(db, number, 0, turns.Match("person", None, plain(text)))
        for word in [*LETTERS, *(a + b for a in LETTERS for b in LETTERS)]:
            sieve = Sieve([word])
            for number in turns.counts(db, [word]):
                found += 1
                text = texts[number]
                path.write_text(json.dumps({"text": text}, ensure_ascii=found % 2 == 0), "utf-8")
                assert sieve.passes(text) and sieve.passes_file(str(path)), (word, text)
    assert found > 300


def test_the_sieve_needs_each_word(tmp_path):
    path = tmp_path / "log.jsonl"
    rows = [{"a": "x" * 262_135 + " Walnut"}, {"b": json.dumps({"c": "caf\u00e9"})}]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert Sieve(["walnut", "cafe"]).passes_file(str(path))
    assert not Sieve(["walnut", "tea"]).passes_file(str(path))
    assert not Sieve(["walnut", "tea"]).passes("walnut")
