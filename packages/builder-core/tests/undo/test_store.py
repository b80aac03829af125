"""The store, on a real disk with real git, in a throwaway home."""

import errno
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

from builder_core.errors import BuilderError
from builder_core.undo import blobs, catalog, disk, history, prune
from builder_core.undo.catalog import load
from builder_core.undo.model import TURN, UNDO, Ref, Staged, Wanted
from builder_core.undo.save import check, lost, make

SAVER = """
import os, sys
from builder_core.undo.model import Wanted
from builder_core.undo.save import make
for turn in range(int(sys.argv[2])):
    for number in range(5):
        with open(f"{sys.argv[1]}/{number}", "wb") as file:
            file.write(os.urandom(20_000) if number else b"shared")
    print(make(sys.argv[1], Wanted([sys.argv[1]])).id, flush=True)
"""


def saves(root=None):
    return list(catalog.each(root))


@pytest.fixture(autouse=True)
def own_home(machine, monkeypatch):
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)


def saved(machine, *names, refs=(), staged=(), **options):
    wanted = Wanted([str(machine.repo / name) for name in names], refs, staged)
    return make(str(machine.repo), wanted, **options)


def held(save):
    return {os.path.basename(e.path): blobs.read(e.blob) for e in save.entries if e.blob}


def stored():
    return sorted(path.read_bytes() for path in Path(blobs.store()).glob("blobs/*"))


def limit(machine, text):
    machine.write(machine.state / "undo.json", text)


def snapshot(folder):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*") if p.is_file()}


def test_odd_names_modes_and_links_are_kept_and_private(machine):
    names = ["a b", "-rf", "line\nend", 'q"\\', "é😀", os.fsdecode(b"\xff\xfe")]
    for name in names:
        machine.write(f"d/{name}", os.fsencode(name) + b"\0\r\n").chmod(0o751)
    machine.write(machine.root / "outside/secret", "not wanted")
    (machine.repo / "d/link").symlink_to("../../outside")
    (machine.repo / "d/empty").mkdir()
    os.mkfifo(machine.repo / "d/pipe")
    save = load(saved(machine, "d", "d/-rf", "absent", command="rm\n\udcff").id)
    assert held(save) == {name: os.fsencode(name) + b"\0\r\n" for name in names}
    assert {e.mode for e in save.entries if e.kind == "file"} == {0o751}
    rest = [(e.kind, os.path.basename(e.path), e.target) for e in save.entries if not e.blob]
    assert rest == [("folder", "d", ""), ("folder", "empty", ""), ("link", "link", "../../outside")]
    assert (save.command, len(save.entries), lost(save)) == ("rm\n\udcff", 9, [])
    store = Path(blobs.store())
    assert not [path for path in (store, *store.rglob("*")) if path.stat().st_mode & 0o077]


def test_an_unchanged_file_is_not_read_again_and_a_hidden_change_is(machine, monkeypatch):
    path = machine.write("a", "one")
    time.sleep(0.05)
    first = saved(machine, "a")
    with monkeypatch.context() as patch:
        patch.setattr(disk, "content", None)
        again = saved(machine, "a")
    assert [(s.id, s.time) for s in saves(str(machine.repo))] == [
        (first.id, pytest.approx(again.time, abs=1e-5))
    ]
    before = path.stat()
    path.write_text("two")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert lost(first) == first.entries
    assert held(saved(machine, "a")) == {"a": b"two"}


def test_content_that_the_store_lost_is_saved_again(machine):
    machine.write("a", "one")
    time.sleep(0.05)
    save = saved(machine, "a")
    Path(blobs.store("blobs", save.entries[0].blob)).write_bytes(b"")
    with pytest.raises(BuilderError, match="damaged"):
        held(save)
    assert held(saved(machine, "a")) == {"a": b"one"}


@pytest.mark.parametrize("key", ["file_mb", "save_mb", "total_mb", "save_files"])
def test_past_a_limit_a_call_fails_and_a_turn_keeps_what_fits(machine, key):
    limit(machine, f'\ufeff{{"{key.upper()}": {1 if key == "save_files" else 0.002}}}\r\n')
    machine.write("small", "s")
    big = machine.write("big", "b" * 3000)
    with pytest.raises(BuilderError, match=key):
        check(Wanted([str(big), str(machine.repo / "small")]))
    with pytest.raises(BuilderError, match=key):
        saved(machine, "small", "big")
    assert (saves(), stored()) == ([], [])
    save = load(saved(machine, "small", "big", reason=TURN).id)
    assert (held(save), save.skipped) == ({"small": b"s"}, [str(big)])


@pytest.mark.parametrize("text", ["{", "[]", '{"day": 1}', '{"days": 0}', '{"days": "7"}'])
def test_bad_limits_name_their_file(machine, text):
    limit(machine, text)
    with pytest.raises(BuilderError, match=r"undo\.json"):
        saved(machine, ".")


def test_a_folder_that_holds_the_store_cannot_be_saved(machine):
    machine.write("a", "one")
    saved(machine, "a")
    with pytest.raises(BuilderError, match="holds the saves"):
        saved(machine, machine.home)


@pytest.mark.parametrize("writes", range(3))
def test_a_full_disk_leaves_no_save_and_no_content(machine, monkeypatch, writes):
    left, replace = iter(range(writes)), os.replace

    def filling(*paths):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(*paths)

    machine.write("a", "one")
    machine.write("b", "two")
    monkeypatch.setattr(os, "replace", filling)
    with pytest.raises(BuilderError, match="No space left"):
        saved(machine, "a", "b")
    assert snapshot(Path(blobs.store())) == {}


@pytest.mark.parametrize("grows", [True, False])
def test_a_file_that_changes_gives_a_state_that_it_had_or_an_error(machine, monkeypatch, grows):
    path, fstat, ticks = machine.write("log", "start"), os.fstat, iter(range(1, 99))

    def changing(descriptor):
        status, tick = fstat(descriptor), next(ticks)
        path.write_text("start" + "+" * tick if grows else f"{tick:5}")
        os.utime(path, (tick, tick))
        return status

    saved(machine, machine.write("other", ""))
    monkeypatch.setattr(os, "fstat", changing)
    if grows:
        assert held(saved(machine, "log")) == {"log": b"start"}
    else:
        with pytest.raises(BuilderError, match="changed during the save"):
            saved(machine, "log")


def test_the_oldest_saves_go_when_the_store_is_full_but_not_for_a_restore(machine):
    limit(machine, '{"total_mb": 0.05}')
    machine.write("same", "same")
    ids = []
    for number in range(12):
        machine.write("a", bytes([number]) * 10_000)
        ids.insert(0, saved(machine, "a", "same").id)
        assert prune.size() <= 50_000
    kept = [save.id for save in saves()]
    assert len(kept) >= 3
    assert kept == ids[: len(kept)]
    assert all(held(save)["same"] == b"same" for save in saves())
    machine.write("a", b"u" * 40_000)
    saved(machine, "a", reason=UNDO)
    assert [save.id for save in saves()][1:] == kept


@pytest.mark.parametrize("names", [["b"], []])
def test_old_saves_go_with_their_content(machine, monkeypatch, names):
    machine.write("a", "old")
    machine.write("b", "new")
    saved(machine, "a")
    later = time.time() + 15 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    saved(machine, *names, reason=TURN)
    assert (len(saves()), stored()) == (len(names), [b"new"] * len(names))


def test_forget_keeps_what_another_save_needs(machine):
    machine.write("a", "secret")
    machine.write("b", "shared")
    first = saved(machine, "a", "b")
    saved(machine, "b")
    assert (prune.forget([first.id]), stored()) == (1, [b"shared"])
    assert (prune.forget(), stored(), saves()) == (1, [], [])


def test_sessions_at_once_and_kills_leave_only_whole_saves(machine):
    limit(machine, '{"total_mb": 0.5}')
    chance = random.Random(17)

    def start(name, turns):
        (machine.root / name).mkdir(exist_ok=True)
        words = [sys.executable, "-c", SAVER, machine.root / name, str(turns)]
        return subprocess.Popen(words, env=machine.env, stdout=subprocess.PIPE)

    with start("steady", 100) as steady:
        for _ in range(8):
            with start("killed", 10_000) as killed:
                first = killed.stdout.readline()
                time.sleep(chance.random() / 50)
                killed.kill()
            assert first
        assert len(steady.stdout.readlines()) == 100
    assert {len(held(save)) for save in saves()} == {5}
    assert len(saves()) == len(catalog.names())


def collect_garbage(machine):
    machine.git("reflog", "expire", "--expire=now", "--all")
    machine.git("gc", "-q", "--prune=now")


def branch(machine, name):
    machine.git("checkout", "-qb", name)
    machine.write(name, name)
    machine.git("add", name)
    machine.git("commit", "-qm", name)
    return Ref("branch", name, machine.git("rev-parse", "HEAD"))


def test_stash_branches_and_staged_content_outlive_gc_with_no_write_to_git(machine):
    refs = [branch(machine, "one"), branch(machine, "two")]
    machine.write("note", "untracked")
    machine.git("stash", "-u")
    refs.append(Ref("stash", "stash@{0}", machine.git("rev-parse", "stash")))
    path = machine.write("st aged", b"\xff\n\0")
    machine.git("add", path)
    before = snapshot(machine.repo / ".git")
    save = saved(
        machine, refs=refs, staged=[Staged(str(path), machine.git("rev-parse", ":st aged"))]
    )
    assert (lost(save), snapshot(machine.repo / ".git")) == ([], before)
    machine.git("checkout", "-qf", "main")
    machine.git("branch", "-D", "one", "two")
    machine.git("stash", "clear")
    collect_garbage(machine)
    assert machine.run("git", "cat-file", "-e", refs[0].commit).returncode
    assert (lost(save), held(save)["st aged"]) == (save.entries, b"\xff\n\0")
    history.unpack(save.entries[-1])
    assert machine.git("show", f"{refs[2].commit}^3:note") == "untracked"
    assert machine.git("show", f"{refs[2].commit}:one") == "one"


@pytest.mark.parametrize("base_is_saved", [True, False])
def test_a_branch_whose_base_went_later(machine, base_is_saved):
    base, top = branch(machine, "base"), branch(machine, "top")
    machine.git("checkout", "-q", "main")
    (entry,) = saved(machine, refs=[top]).entries
    machine.git("branch", "-D", "top")
    saved(machine, refs=[base] * base_is_saved)
    machine.git("branch", "-D", "base")
    collect_garbage(machine)
    if base_is_saved:
        history.unpack(entry)
        assert machine.git("show", f"{top.commit}:base") == "base"
    else:
        with pytest.raises(BuilderError, match="no longer has"):
            history.unpack(entry)


def test_an_object_that_git_lacks_fails_the_save(machine):
    path = machine.write("a", "one")
    for wanted in (
        {"staged": [Staged(str(path), "1" * 40)]},
        {"refs": [Ref("branch", "b", "1" * 40)]},
    ):
        with pytest.raises(BuilderError, match="1111"):
            saved(machine, "a", **wanted)
    assert (saves(), stored()) == ([], [])
