"""sync on generated files, and with a failure at each step of a write."""

import json
import os
import random
import shutil

import pytest
import tomli

from builder_core.commands import routes
from builder_core.sync.edits import cuts, json_entries, json_text
from builder_core.sync.lock import Record, Taken, of_value
from builder_core.sync.wants import Entry, Want
from builder_core.text import blocks, jsonc
from support.machine import ROOT
from support.syncing import BY_HAND, SPEC, put, set_up, snapshot

GAPS = ["", " ", "\n", "\n  ", "\n\t", "\n\n    ", " // a, }\n", ' /* "x" ] */ ', "\n// c\n  "]
ATOMS = ["1.10", "1e400", "9" * 30, "-0", "null", "true", '"// no"', '"\\u00e9\\"}"', '"é"', '""']
PROSE = [
    *("# Title", "", "", "text  ", "\tcode", "- item", "<!-- note -->", "é", "@docs/x.md"),
    "```md\n<!-- builder:begin 0 -->\n```",
    "~~~\n<!-- builder:end -->\n```\n~~~",
]
TOML = ["# note", "", "k{n} = 1_000  # why", "s{n} = '''\n[x]\n'''", "[t{n}]", "\t[[list]]"]
TOML += ["[mcp_servers.own{n}]\ncommand = 'x'", "f{n} = nan", "i{n} = {{ a = 1 }}"]
INLINE = ["{}", "{ }", "{a.command = 'x'}", '{ "a}" = { args = [ # ]\n "=,", ] } , b = {} }']
SERVERS = [
    "[s.db]  # ours\ncommand = 'x'\n\n[s.other]\n[ s . 'db'.env ]\nA = '''\n[s.db]'''",
    "[s]\ndb = { args = [\n'x',\n] }\nother = 1979-05-27 07:32:00Z",
    "s.db.command = 'x'\ns.other = [[1], { a = 2 }]\n  s.db.args = []",
    "s = { db.a = 1, other = {}, db.b = 2 }",
]


def container(chance, brackets, entries):
    def gap():
        return chance.choice(GAPS)

    chance.shuffle(entries)
    if chance.random() < 0.3:  # as Prettier has it
        space = " " * (brackets == "{}" and bool(entries))
        return brackets[0] + space + ", ".join(entries) + space + brackets[1]
    body = ",".join(gap() + entry + chance.choice(["", "", gap()]) for entry in entries)
    last = "," if entries and chance.random() < 0.3 else ""
    return brackets[0] + body + last + gap() + brackets[1]


def an_object(chance, depth=0, **members):
    members.update({f"k{n}": a_value(chance, depth + 1) for n in range(chance.randrange(3))})
    return container(chance, "{}", [f'"{key}": {value}' for key, value in members.items()])


def a_list(chance, depth=0):
    return container(chance, "[]", [a_value(chance, depth + 1) for _ in range(chance.randrange(3))])


def a_value(chance, depth):
    kind = chance.randrange(4) if depth < 3 else 0
    return chance.choice(ATOMS) if kind < 2 else (an_object, a_list)[kind - 2](chance, depth)


def saved(chance, text):
    text = text.replace("\n", chance.choice(["\n", "\r\n"]))
    return chance.choice(["", "", "\ufeff", "\ufeff\ufeff"]) + text


def lines(chance, pool):
    chosen = [chance.choice(pool).format(n=n) for n in range(chance.randrange(6))]
    return "\n".join(chosen) + chance.choice(["", "\n", "\n\n"])


def a_document(chance, key, event=None):
    if chance.random() < 0.15:
        return chance.choice(["", "\n", "// nothing yet", "/* later */\n"])
    inner = {event: a_list(chance)} if event and chance.random() < 0.6 else {}
    members = {key: an_object(chance, 1, **inner)} if chance.random() < 0.7 else {}
    return chance.choice(GAPS) + an_object(chance, **members) + chance.choice(GAPS)


def a_config(chance):
    if chance.random() < 0.6:
        return lines(chance, TOML)
    return f"mcp_servers = {chance.choice(INLINE)}  # }}\n" + lines(chance, TOML[:6])


def generated(chance):
    texts = {
        "AGENTS.md": lines(chance, PROSE),
        "CLAUDE.md": lines(chance, PROSE),
        ".gitignore": lines(chance, ["*.log", "", "# note"]),
        ".codex/config.toml": a_config(chance),
        ".mcp.json": a_document(chance, "mcpServers"),
        "opencode.jsonc": a_document(chance, "mcp"),
        ".claude/settings.json": a_document(chance, "hooks", "PreToolUse"),
        ".cursor/hooks.json": a_document(chance, "hooks", "preToolUse"),
    }
    return {name: saved(chance, text) for name, text in texts.items() if chance.random() < 0.85}


@pytest.fixture
def sync(machine, monkeypatch):
    """The command in this process, in a folder with no git, so that many runs are quick."""
    shutil.rmtree(machine.repo / ".git")
    monkeypatch.setattr(os, "environ", machine.env)
    monkeypatch.chdir(machine.repo)

    def run(*words):
        options = routes.parse(["sync", *words])
        return options.run(options)

    return run


def test_on_generated_files_sync_is_stable_and_remove_is_exact(machine, sync):
    for seed in range(50):
        chance = random.Random(seed)
        texts = generated(chance)
        put(machine, texts)
        set_up(machine, skills=None)
        before = snapshot(machine.repo)
        sync()
        assert sync("--check") == 0, seed
        db = jsonc.loads((machine.repo / ".mcp.json").read_text("utf-8-sig"))["mcpServers"]["db"]
        assert db == SPEC["mcp"]["db"], seed
        codex = tomli.loads(
            (machine.repo / ".codex/config.toml").read_text("utf-8").lstrip("\ufeff")
        )
        assert codex["mcp_servers"]["db"]["env_vars"] == ["DB_TOKEN"], seed
        if seed % 2:  # entries change, go and come before the removal
            servers = {"new": {"command": "n"}, "wiki": {"url": "https://example.com/*a*/"}}
            hooks = {"other": {"on": chance.choice(["stop", "pre-tool"]), "run": "true"}}
            set_up(machine, skills=None, mcp=servers, hooks=hooks)
            sync()
            set_up(machine, skills=None)
        sync("--remove")
        assert snapshot(machine.repo) == before, seed
        for name in texts:
            (machine.repo / name).unlink()


def test_builders_texts_leave_a_list_as_it_was():
    for seed in range(500):
        chance = random.Random(seed)
        listed = container(
            chance, "[]", [f'"{"x" * chance.randrange(40)}"' for _ in range(seed % 4)]
        )
        text = original = saved(chance, an_object(chance, rules=an_object(chance, 2, deny=listed)))
        record = Record(kind="json")
        for count in (3, 1, 0):
            marks = [f"{n}" * 20 for n in range(count)]
            entries = [Entry(("rules", key), m, m) for m in marks for key in ("deny", "ask")]
            text, _ = json_entries.edit("a.json", text, record, Want("json", entries))
            assert set(marks) <= set(jsonc.loads(text)["rules"]["deny"]), seed
        assert text == original, seed


def test_an_entry_that_is_cut_out_comes_back_with_its_bytes():
    for seed in range(500):
        chance = random.Random(seed)
        server = chance.choice(SERVERS)
        config = lines(chance, TOML[:4]) + f"\n{server}\n" + lines(chance, TOML[4:6]).rstrip()
        hooks = container(chance, "[]", ['{"command": "a"}', '{"command": "b"}'][: seed % 2 + 1])
        groups = container(chance, "[]", [an_object(chance, 3, hooks=hooks)] * (seed % 3 + 1))
        for name, text, place in (
            ("a.toml", saved(chance, config), ("s", "db")),
            ("a.json", saved(chance, an_object(chance, db=a_value(chance, 1))), ("db",)),
            ("a.json", saved(chance, an_object(chance, Stop=groups)), ("Stop", 0, "hooks", 0)),
        ):
            value = cuts.value_at(name, text, place)
            path = [None if step == 0 else step for step in place]
            taken = Taken(path=path, hash=of_value(value), source=(), source_hash="", readers=[])
            rest, was = cuts.cut(name, text, taken, value)
            assert cuts.find(name, rest, taken) is None, seed
            assert rest.count("other") == text.count("other"), seed
            assert cuts.put_back(name, rest, taken, was) == text, seed


def test_json_entries_leave_in_any_order():
    for seed in range(1000):
        chance = random.Random(seed)
        text = original = saved(chance, an_object(chance))
        added = {f"new{n}": chance.choice([1, {"a": ["*/ //"]}, []]) for n in range(3)}
        for key, value in added.items():
            text = json_text.add(text, json_text.parse(text), key, value)
        assert jsonc.loads(text) == {**jsonc.loads(original), **added}, seed
        for key in chance.sample(list(added), 3):
            top = json_text.parse(text)
            text = json_text.remove(text, top, json_text.find(top, (key,)))
        assert text == original, seed


def test_a_block_leaves_as_it_came_and_shows_an_edit():
    for seed in range(1000):
        chance = random.Random(seed)
        original, body = saved(chance, lines(chance, PROSE)), "Rule.\n" + lines(chance, PROSE)
        text = blocks.put(blocks.put(original, "first", True), body, True)
        assert blocks.find(text, True).body == body.strip("\n"), seed
        assert not blocks.find(text, True).is_edited, seed
        assert blocks.find(text.replace("Rule.", "Rule!"), True).is_edited, seed
        assert blocks.without(text, True) == original, seed


def break_at(monkeypatch, step, how):
    """Make the call that changes a file for the step-th time fail."""
    count = iter(range(10**6))

    def wrapped(real):
        def call(*arguments, **options):
            if next(count) == step:
                how()
            return real(*arguments, **options)

        return call

    for name in ("replace", "unlink", "chmod", "mkdir"):
        monkeypatch.setattr(os, name, wrapped(getattr(os, name)))


def disk_is_full():
    raise OSError(28, "No space left on device")


def visible(machine):
    return {k: v for k, v in snapshot(machine.repo).items() if not k.startswith(".builder/local")}


@pytest.mark.filterwarnings("ignore:.*use of fork")  # the other thread is the test runner's
@pytest.mark.parametrize("how", [disk_is_full, lambda: os._exit(9)], ids=["error", "killed"])
@pytest.mark.parametrize("words", [(), ("--remove",)], ids=["sync", "remove"])
def test_a_failure_at_any_step_leaves_all_or_nothing(machine, sync, monkeypatch, how, words):
    put(machine, BY_HAND)
    set_up(machine, harnesses=["codex"], skills=None)
    ends = [snapshot(machine.repo)]
    sync()
    synced = visible(machine)
    sync("--remove")
    for step in range(1000):
        if words:
            sync()
        if (child := os.fork()) == 0:
            break_at(monkeypatch, step, how)
            try:
                os._exit(sync(*words))
            finally:
                os._exit(1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code == 1:
            now = {name: facts for name, facts in visible(machine).items() if name != ".builder"}
            assert now in (ends[0], {n: f for n, f in synced.items() if n != ".builder"}), step
        sync("--remove")
        assert snapshot(machine.repo) == ends[0], step
        if code == 0 and step > 15:
            break
    assert 15 < step < 999


def test_the_published_schema_has_each_field_of_the_example():
    schema = json.loads((ROOT / "builder.schema.json").read_text("utf-8"))
    assert set(SPEC) <= set(schema["properties"]) and schema["additionalProperties"] is False
