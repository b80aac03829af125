"""`builder undo`, on saves that the store makes and with real git."""

import os
import shutil
import sys

import pytest

MAKE = """
import sys
from builder_core.undo.model import Ref, Staged, Wanted
from builder_core.undo.save import make
print(make(sys.argv[1], eval(sys.argv[2]), harness="claude", command="rm x", reason=sys.argv[3]).id)
"""


def save(machine, *names, reason="call", more=""):
    wanted = f"Wanted({[str(machine.repo / name) for name in names]!r}, {more})"
    result = machine.run(sys.executable, "-c", MAKE, machine.repo, wanted, reason)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def store(machine):
    return machine.home / ".local/share/builder/undo"


def test_a_folder_comes_back_with_bytes_modes_and_links(machine):
    odd = os.fsdecode(b"src/locked/\xff\n" + b"n" * 250)
    machine.write(odd, b"\0\xff\r\n").chmod(0o751)
    src = machine.repo / "src"
    (src / "empty").mkdir()
    (src / "link").symlink_to("../../nowhere")
    (src / "locked").chmod(0o555)
    save(machine, "src")
    (src / "locked").chmod(0o755)
    shutil.rmtree(src)
    other = machine.write("src/other", "new")

    assert "src/link" in machine.builder("undo").stdout
    assert (machine.repo / odd).read_bytes() == b"\0\xff\r\n"
    assert [(machine.repo / n).stat().st_mode & 0o777 for n in (odd, "src/locked")] == [
        0o751,
        0o555,
    ]
    assert os.readlink(src / "link") == "../../nowhere"
    assert (src / "empty").is_dir()
    assert other.read_text() == "new"
    assert "Nothing differs" in machine.builder("undo").stdout


def test_an_undo_can_be_undone(machine):
    notes = machine.write("notes", "mine")
    save(machine, "notes")
    notes.unlink()
    inner = machine.write("notes/inner", "later")
    assert machine.json("undo")["overwritten"]
    assert notes.read_text() == "mine"
    machine.builder("undo")
    assert inner.read_text() == "later"


def test_path_narrows_a_restore_and_finds_its_save(machine):
    a, b, c = (machine.write(name, name) for name in ("d/a", "d/b", "c"))
    first = save(machine, "d")
    save(machine, "c")
    for path in (a, b, c):
        path.unlink()
    assert machine.json("undo", "--path", "a", cwd=a.parent)["id"] == first
    assert [path.exists() for path in (a, b, c)] == [True, False, False]
    assert "does not have" in machine.builder("undo", first, "--path", "d/x", code=1).stderr


@pytest.mark.parametrize("edits", [False, True])
def test_a_later_turn_does_not_hide_the_loss(machine, edits):
    notes, work = machine.write("notes", "mine"), machine.write("work", "1")
    save(machine, "notes", "work", reason="turn")
    work.write_text("2")
    save(machine, "notes")
    notes.unlink()
    save(machine, "work", reason="turn")
    if edits:
        work.write_text("3")
    machine.builder("undo")
    assert (notes.read_text(), work.read_text()) == ("mine", "3" if edits else "2")


def test_a_second_undo_does_not_go_back_to_an_older_turn(machine):
    notes = machine.write("notes", "old")
    machine.write("work", "1")
    save(machine, "notes", "work", reason="turn")
    notes.write_text("mine")
    save(machine, "notes", "work", reason="turn")
    notes.unlink()
    save(machine, "work", reason="turn")
    for _ in range(2):
        machine.builder("undo")
        assert notes.read_text() == "mine"


@pytest.mark.parametrize(
    ("saved", "link", "code"), [("d/a", "d", 1), ("d", "d", 0), ("d", "d/a", 0)]
)
def test_a_restore_never_writes_through_a_link(machine, saved, link, code):
    mine, outside = machine.write("d/a", "mine"), machine.write("../outside/d/a", "theirs")
    save(machine, saved)
    machine.run("rm", "-r", link)
    (machine.repo / link).symlink_to(machine.root / "outside" / link)
    said = machine.builder("undo", code=code).stdout
    assert outside.read_text() == "theirs"
    assert "now a link" in said if code else mine.read_text() == "mine"


def test_stashes_a_branch_and_staged_content_come_back_after_gc(machine):
    for text in ("one", "two"):
        machine.write("f", text)
        machine.git("stash", "push", "-u", "-m", text)
    stashes = machine.git("stash", "list", "--format=%H %gs")
    tip = machine.git("commit-tree", "-p", "main", "-m", "work", "main^{tree}")
    refs = [("stash", n, machine.git("rev-parse", n)) for n in ("stash@{0}", "stash@{1}")]
    refs += [("branch", "topic", tip), ("branch", "reused", tip)]
    staged = machine.write("s", "staged")
    machine.git("add", "s")
    index = f"staged=[Staged({str(staged)!r}, {machine.git('rev-parse', ':s')!r})]"
    id = save(machine, more=f"refs=[Ref(*r) for r in {refs!r}], {index}")
    for words in ("stash clear", "reset --hard", "branch reused", "gc --prune=now"):
        machine.git(*words.split())

    machine.builder("undo")
    assert machine.git("stash", "list", "--format=%H %gs") == stashes
    assert machine.git("rev-parse", "topic", f"reused-{id}").split() == [tip, tip]
    assert machine.git("rev-parse", "reused") == machine.git("rev-parse", "main")
    assert machine.git("show", ":s") == "staged"


def test_nothing_is_overwritten_that_cannot_be_saved(machine):
    notes = machine.write("notes", "mine")
    save(machine, "notes")
    notes.write_text("x" * 2000)
    machine.write(machine.state / "undo.json", '{"file_mb": 0.001}')
    assert "Nothing is restored" in machine.builder("undo", code=1).stderr
    assert notes.read_text() == "x" * 2000


def test_a_damaged_copy_replaces_nothing(machine):
    notes = machine.write("notes", "mine")
    save(machine, "notes")
    next((store(machine) / "blobs").iterdir()).write_text("mane")
    notes.write_text("later")
    assert "damaged" in machine.builder("undo", code=1).stdout
    assert notes.read_text() == "later"


def test_list_and_diff_show_a_loss_and_change_nothing(machine):
    assert "no save" in machine.builder("undo", code=1).stderr
    notes = machine.write("notes", "mine\x1b[2J\n")
    id = save(machine, "notes")
    notes.write_text("later\n")
    (listed,) = machine.json("undo", "--list")
    assert (listed["id"], listed["harness"], listed["command"]) == (id, "claude", "rm x")
    assert id in machine.builder("undo", "--list", "--all", cwd=machine.home).stdout
    assert "-later\n+mine [2J" in machine.builder("undo", "--diff").stdout
    assert notes.read_text() == "later\n"


def test_status_shows_a_loss_of_earlier_work_until_it_is_back(machine):
    def call(text):
        fields = {"tool_name": "Bash", "tool_input": {"command": text}, "tool_use_id": text}
        machine.hook("pre-tool", fields=fields)
        machine.run("sh", "-c", text)
        machine.hook("post-tool", fields=fields)

    notes = machine.write("notes", "mine")
    machine.hook("prompt", fields={"prompt": "Tidy up."})
    call("rm notes")
    machine.write("scratch", "the agent's own")
    call("rm scratch")
    loss = machine.json("status")["loss"]
    assert loss["lost"] == ["notes"]
    assert f"builder undo {loss['id']}" in machine.builder("status").stdout
    machine.builder("undo", loss["id"])
    assert machine.json("status")["loss"] is None
    notes.write_text("mine, and more")
    assert machine.json("status")["loss"] is None


@pytest.mark.parametrize("words", [("undo", "--forget"), ("uninstall", "--purge")])
def test_the_person_can_delete_each_copy(machine, words):
    ids = [save(machine, machine.write(name, f"secret {name}")) for name in "ab"]
    machine.builder("undo", "", "--forget", code=1)
    machine.builder("undo", ids[0], "--forget")
    assert "--purge" in machine.builder("uninstall").stdout
    assert [each["id"] for each in machine.json("undo", "--list")] == ids[1:]
    machine.builder(*words)
    assert not [p for p in store(machine).rglob("*") if p.is_file() and b"secret" in p.read_bytes()]


@pytest.mark.parametrize("words", ["--forget", "--json 1234abcd --forget", "--list", "1234abcd"])
def test_only_forget_is_the_persons_own(machine, words):
    said = machine.run(machine.launcher, "explain", f"builder undo {words}").stdout
    assert ("person's own" in said) == ("--forget" in words)


def test_a_restore_that_was_refused_does_not_hide_the_loss(machine):
    notes = machine.write("notes", "mine")
    machine.write("work", "1")
    save(machine, "notes")
    notes.write_text("committed")
    call = {"tool_name": "Bash", "tool_input": {"command": "builder undo"}, "tool_use_id": "t"}
    machine.hook("pre-tool", fields=call)
    assert [each["reason"] for each in machine.json("undo", "--list")] == ["undo", "call"]
    save(machine, "work", reason="turn")
    machine.builder("undo")
    assert notes.read_text() == "mine"
