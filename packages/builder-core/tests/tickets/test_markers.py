"""`ticket mark` and `ticket check`, through the real command and real git."""

import json
import random
import shutil

import pytest

from builder_core.errors import BuilderError
from builder_core.text import conventional, marker_kinds
from builder_core.tickets.markers import check as marker_check
from builder_core.tickets.markers import fields as marker_fields
from builder_core.tickets.markers import mark
from support.guarded import Session

SIMPLIFY, ARM = marker_kinds.BUILT_IN[:2]
PASS = "Pass: simplify"
MARK = ("ticket", "mark", "simplify", "--pass", "simplify")


class Branch:
    def __init__(self, machine):
        self.machine, self.git = machine, machine.git
        self.git("switch", "-qc", "work")
        self.edit()

    def commit(self, subject, body=""):
        self.git("commit", "-q", "--allow-empty", "-m", f"{subject}\n\n{body}")
        return self.git("rev-parse", "HEAD")

    def edit(self, path="app.py", text="1", subject="feat: edit"):
        self.machine.write(path, text)
        self.git("add", "--all")
        return self.commit(subject)

    def simplify(self, body=PASS):
        return self.commit("simplify(increment): tidy", body)

    def arm(self, subject="review", **changes):
        head = self.git("rev-parse", "HEAD")
        fields = {"Range": f"main..{head}", "Reviewed": head, "Vendor": "x", "Pass": 1}
        fields = {**fields, "Tests": "RAN", **changes}
        lines = (f"{k.replace('_', '-')}: {v}" for k, v in fields.items() if v is not None)
        return self.commit(f"arm(ticket): {subject}", "\n".join(lines))

    def configure(self, added):
        """Put these additions on the base, and all the work so far with them."""
        self.edit("builder.json", json.dumps({"markers": added}))
        self.git("branch", "-f", "main")

    def check(self, *kinds, code=0, span=("main", "HEAD"), **options):
        words = [word for kind in kinds for word in ("--marker", kind)]
        result = self.machine.builder("ticket", "check", *span, *words, code=code, **options)
        return result.stdout + result.stderr

    def fails(self, kind, *texts):
        """Each text is in one reason, and there is no other reason."""
        found = self.check(kind, code=1).splitlines()[1:]
        assert len(found) == len(texts), found
        assert all(text in reason for text, reason in zip(texts, found)), found


@pytest.fixture
def work(machine):
    return Branch(machine)


@pytest.fixture
def in_process(machine, monkeypatch):
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)
    return str(machine.repo)


def test_only_a_subject_in_the_range_is_a_marker(work):
    work.simplify()
    work.git("branch", "-f", "main")
    work.commit("docs: quote it", f"simplify(increment): tidy\n\n{PASS}")
    work.commit('Revert "simplify(increment): tidy"', PASS)
    said = work.check("simplify", "arm(ticket)", code=1)
    assert "No simplify(increment) marker" in said
    assert "No arm(ticket) marker" in said


def test_fields_open_a_paragraph_and_can_share_a_line(work):
    head = work.git("rev-parse", "HEAD")
    work.commit("arm(ticket): a", f"Range: all\nof it\nReviewed: {head}\n\n Vendor: x\n\nTests:")
    work.fails(
        "arm",
        "`Reviewed:` is misplaced",
        "`Vendor:` is misplaced",
        "`Pass:` is missing",
        "`Tests:` is empty",
    )
    head = work.git("rev-parse", "HEAD")
    shared = f"Prose.\n\nRange: all  Reviewed: {head[:7]}\n\nVendor: x Pass: 12 Tests: RAN"
    work.commit("arm(ticket): b", shared)
    work.check("arm")  # only the newest receipt is checked


def test_tests_and_pass_take_their_words(work):
    work.arm(Tests="no suite applies", Pass="first")
    work.fails("arm", "must be a count", "must start with `RAN` or `NOT RUN`")
    work.arm(Tests="NOT RUN, the database is down")
    work.check("arm")


def test_each_live_simplify_is_checked_until_it_is_retracted(work, machine):
    bad = work.simplify("Pass: simplify-lite")
    work.simplify('Pass: Skill(skill: "simplify") — no fork, so it ran in line\nSupersedes: (none)')
    work.fails("simplify", f"--supersedes {bad[:12]}")
    machine.builder(*MARK, "--supersedes", bad[:12])
    work.check("simplify")


def test_supersedes_must_name_a_marker_of_its_kind_in_the_range(work):
    old = work.simplify()
    work.git("branch", "-f", "main")
    plain = work.edit(text="2")
    for value in ("ABCDEF1", old[:6], "0123456789", plain, old):
        work.simplify(f"{PASS}\nSupersedes: {value}")
    wrong = ("lowercase hex", "lowercase hex", "no commit", "is no simplify", "in the range")
    work.fails("simplify", *wrong)


def test_a_simplify_retraction_is_strict(work):
    bad, good = work.simplify("Pass: by hand"), work.simplify()
    work.simplify(f"{PASS}\nSupersedes: {bad}\nSupersedes: {good}")
    work.simplify(f"Supersedes: {bad}")
    work.simplify(f"{PASS}\nSupersedes: {good} (a reason)")
    work.simplify(f"{PASS}\nSupersedes: {good}")
    work.fails("simplify", bad[:12], "only one", "`Pass:` is missing", "already supersedes")


def test_a_receipt_can_name_several_and_has_two_waivers(work):
    same, other = work.commit("feat: SHOP-12 a"), work.commit("feat: SHOP-123 b")
    work.git("branch", "-f", "main")
    first, second, reviewed = work.arm(), work.arm(), work.edit(text="2")
    work.arm("SHOP-12", Supersedes=f"{first}, {second} {reviewed} {same}")
    work.check("arm")
    work.arm("SHOP-12", Supersedes=f"{other} 0123456789")
    work.fails("arm", "is no arm(ticket) marker", "no commit in this clone")


def test_the_newest_marker_must_have_the_tree_of_the_head(work):
    work.simplify()
    work.commit("chore: an empty commit above it")
    work.check("simplify")
    work.edit(text="2")
    work.fails("simplify", "does not cover the head: app.py changed")


def test_evidence_is_exempt_but_a_rename_into_it_is_not(work):
    work.configure({"evidence": ["proof", "*.png"]})
    work.simplify()
    work.edit("proof/run.txt", "a")
    work.edit("shots/a.png", "b")
    work.check("simplify")
    work.git("mv", "app.py", "proof/app.py")
    work.edit("proofs.py", "c")
    work.fails("simplify", "head: app.py, proofs.py changed")


def test_the_work_cannot_loosen_its_own_rules(work):
    work.simplify("Pass: mine")
    loose = {"evidence": ["*"], "kinds": {"simplify": {"words": {"Pass": ["mine"]}}}}
    work.edit("builder.json", json.dumps({"markers": loose}))
    work.fails("simplify", "must start with", "builder.json changed")


def test_a_gap_after_the_review_must_be_declared(work):
    reviewed = work.git("rev-parse", "HEAD")
    work.edit(text="2")
    work.arm(Reviewed=reviewed)
    work.fails("arm", "not its parent, and `Unreviewed-delta:` is missing")
    work.arm(Reviewed=reviewed, Unreviewed_delta="any text")
    work.check("arm")


def test_a_receipt_is_empty_and_names_a_commit(work, machine):
    machine.write("app.py", "2")
    work.git("add", "--all")
    work.arm(Reviewed="HEAD")
    work.fails("arm", "must be an empty commit", "must be a commit's id")


def test_a_rebase_breaks_a_receipt_even_with_a_delta(work):
    work.arm(Range="..".join(work.git("rev-parse", "main", "HEAD").split()), Unreviewed_delta="x")
    work.git("switch", "-q", "main")
    work.edit("other.py")
    work.git("rebase", "-q", "main", "work")
    work.fails("arm", "not an ancestor of the marker (a rebase", "`Range:` names")


def test_a_blocking_review_fails_until_changed_code_passes(work):
    for verdict in ("BLOCKING", "PASS"):
        work.arm(Verdict=verdict)
        work.fails("review", "is BLOCKING")
    work.edit(text="2")
    work.arm(Verdict="PASS")
    work.check("review")
    work.configure({"kinds": {"review": {}}})
    work.fails("review", "No review marker")


def test_the_merge_commit_of_a_pull_request_stands_for_its_tip(work, machine):
    lines = "".join(f"line {number}\n" for number in range(20))
    work.edit("moved.py", lines.upper())
    work.edit(text=lines)
    work.git("branch", "-f", "main")
    work.edit("moved.py", lines.upper() + "more\n")
    work.edit(text=lines.replace("line 5", "ours"))
    work.simplify()
    tip = work.arm()
    work.git("switch", "-q", "main")
    work.git("mv", "moved.py", "renamed.py")
    work.edit(text=lines.replace("line 7", "theirs"))
    work.git("switch", "-q", "--detach")
    work.git("merge", "-q", "--no-edit", "work")
    assert f"pass at {tip[:12]}" in work.check("simplify", "review")
    work.check("review", span=("HEAD^1", "HEAD"))
    machine.write("app.py", "what no one read")
    work.git("commit", "-qa", "--amend", "--no-edit")
    work.fails("review", "does not cover the head: app.py")


def test_the_markers_of_a_stacked_parent_are_ignored(work):
    work.simplify("Pass: no such skill")
    parent = work.arm(Verdict="BLOCKING")
    child = work.edit("child.py")
    work.arm(Range=f"{parent}..{child}", Verdict="PASS")
    work.fails("simplify", "No simplify(increment) marker")
    work.simplify()
    work.check("simplify", "review")
    work.simplify("Pass: its own fault")
    work.fails("simplify", "its own fault")


def test_an_advisory_kind_counts_merges_and_never_fails(work, machine):
    qa = ("ticket", "mark", "qa", "--field", "Scope=all", "--field", "Report=qa.md", "--field")
    assert "must start with `PASS`" in machine.builder(*qa, "Verdict=FINE", code=2).stderr
    last = machine.json(*qa, "Verdict=NON-BLOCKING")["commit"]
    work.git("switch", "-q", "main")
    work.git("merge", "-q", "--no-ff", "work", "-m", "chore: merge\n\nqa(walk): only quoted")
    said = work.check("qa", "rin")
    assert f"since the last one, {last[:12]}: 1." in said
    assert "no such marker: 1." in said


def test_a_project_adds_kinds_fields_words_and_scope(work, machine):
    simplify = {"fields": ["Lines"], "words": {"Pass": ["tidy"]}}
    kinds = {"simplify": simplify, "audit(deps)": {"fields": ["By"]}, "qa": {"checked": "newest"}}
    work.configure({"kinds": kinds})
    machine.builder("ticket", "mark", "audit", "--field", "By=me")
    machine.builder("ticket", "mark", "simplify", "--pass", "tidy", "--field", "Lines=-3")
    work.check("audit(deps)", "simplify")
    work.simplify()
    work.fails("simplify", "`Lines:` is missing")
    work.fails("qa", "No qa(walk) marker")


@pytest.mark.parametrize(
    ("added", "said"),
    [
        ({"skip": ["arm"]}, 'unknown key "skip"'),
        ({"kinds": {"arm": {"remove": ["Tests"]}}}, 'unknown key "remove"'),
        ({"kinds": {"arm": {"checked": "none"}}}, "must be newest or every"),
        ({"kinds": {"arm": {"words": {"Nope": ["a"]}}}}, "no such field"),
        ({"kinds": {"arm": {"fields": ["a|b"]}}}, "must be one word"),
        ({"evidence": [""]}, "none of them empty"),
    ],
)
def test_a_wrong_addition_fails(work, added, said):
    work.configure(added)
    assert said in work.check("arm", code=1)


def test_check_runs_in_a_bare_clone_and_names_a_shallow_one(work, machine):
    work.configure({"evidence": ["proof"]})
    work.simplify()
    work.arm()
    work.edit("proof/a")
    for name, depth in (("bare", ()), ("thin", ("--depth=1", "--no-single-branch"))):
        work.git("clone", "-q", "--bare", *depth, machine.repo.as_uri(), machine.root / name)
    with machine.sandbox():
        work.check("simplify", "arm", cwd=machine.root / "bare")
    thin = machine.root / "thin"
    assert "git fetch --unshallow" in work.check("arm", code=1, cwd=thin)
    assert "shallow clone" in work.check("arm", code=2, cwd=thin, span=("HEAD~2", "HEAD"))


def test_bad_input_to_check(work, machine):
    assert 'no commit "nope" for the base' in work.check("arm", code=2, span=("nope", "HEAD"))
    assert "arguments: -x" in work.check("arm", code=2, span=("-x", "HEAD"))
    assert "not a kind of marker" in work.check("nope", code=2)
    assert "cannot read a repository" in work.check("arm", code=2, cwd=machine.home)
    dashed = machine.builder("ticket", "check", "--marker=arm", "--", "--all", "HEAD", code=2)
    assert "starts with a dash" in dashed.stderr


def test_mark_refuses_and_changes_nothing(work, machine):
    head = work.git("rev-parse", "HEAD")
    for words, said in (
        (("ticket", "mark", "arm", "--pass", "1"), "builder ticket review"),
        (MARK[:3], "`Pass:` is missing"),
        ((*MARK, "--field", f"Supersedes={head}"), "takes no field"),
        ((*MARK, "--supersedes", head), "is no simplify(increment) marker"),
    ):
        assert said in machine.builder(*words, code=2).stderr
    work.git("config", "status.showUntrackedFiles", "no")
    machine.write("new.py", "")
    assert "not clean: new.py" in machine.builder(*MARK, code=1).stderr
    assert work.git("rev-parse", "HEAD") == head


def test_mark_names_its_ticket_and_stays_on_its_branch(work, machine):
    tree = machine.root / "t42"
    work.git("worktree", "add", "-qb", "t42", tree)
    claim = {
        "id": "42",
        "branch": "t42",
        "worktree": str(tree),
        "base": work.git("rev-parse", "main"),
    }
    machine.write(".git/builder/tickets/42.json", json.dumps(claim))
    machine.builder(*MARK, cwd=tree)
    assert work.git("log", "-1", "--format=%B", "t42") == f"{SIMPLIFY.name}: ticket 42\n\n{PASS}"
    work.git("switch", "-q", "--detach", cwd=tree)
    assert "git switch t42" in machine.builder(*MARK, cwd=tree, code=1).stderr


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_mark_signs_where_signing_is_set_up(work, machine):
    key = machine.home / "key"
    for name, value in (("commit.gpgsign", "yes"), ("gpg.format", "ssh"), ("user.signingkey", key)):
        work.git("config", name, value)
    assert "The branch has not changed" in machine.builder(*MARK, code=1).stderr
    machine.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    machine.builder(*MARK)
    assert "BEGIN SSH SIGNATURE" in work.git("cat-file", "commit", "HEAD")


@pytest.mark.parametrize("entry", [".", ""])
def test_a_relative_entry_of_path_runs_no_program_of_the_repository(work, machine, entry):
    ran = machine.home / "ran"
    for name in ("git", "gh"):
        machine.write(name, f'#!/bin/sh\necho {name} >> "{ran}"\nexit 1\n').chmod(0o755)
    work.edit()
    machine.program("gh", """echo '{"title": "A", "url": "u", "body": "- it works"}'""")
    env = {"PATH": f"{entry}:{machine.env['PATH']}"}
    machine.builder(*MARK, env=env)
    assert work.git("log", "-1", "--format=%s") == "simplify(increment): done"
    machine.builder("ticket", "check", "main", "--marker", "simplify", env=env)
    started = machine.builder("ticket", "start", "7", "--base", "work", "--issue", "7", env=env)
    assert "1. it works" in started.stdout
    machine.builder("ticket", "list", env=env)
    machine.builder("intake", stdin='[{"id": "S-1", "title": "Export"}]', env=env, code=1)
    assert not ran.exists()


def test_mark_takes_bytes_that_are_not_text(work, machine):
    machine.builder(*MARK, "--summary", "caf\udce9", "--body", "caf\udce9")
    work.check("simplify")


def test_write_leaves_the_index_and_needs_its_parent(work, machine, in_process):
    head = work.git("rev-parse", "HEAD")
    machine.write("staged.py", "")
    work.git("add", "--all")
    fields = {"Range": "all", "Reviewed": head, "Vendor": "x", "Pass": "1", "Tests": "RAN"}
    forged = "Findings\n\nSupersedes: 0123456789\n" * 5000
    made = mark.write(in_process, "arm", "a\n\nPass: no", fields, forged, parent=head)
    assert work.git("status", "--porcelain") == "A  staged.py"
    assert marker_check.reasons(in_process, "main", made, ["arm"]) == []
    with pytest.raises(BuilderError, match="HEAD has moved"):
        mark.write(in_process, "arm", "b", fields, parent=head)
    machine.write(".git/MERGE_HEAD", head)
    with pytest.raises(BuilderError, match="A merge is in progress"):
        mark.write(in_process, "arm", "b", fields)
    assert work.git("rev-parse", "HEAD") == made


def test_the_commit_guard_accepts_marker_subjects(machine):
    machine.write("builder.json", '{"commits": "conventional"}')
    session = Session(machine, "claude")
    assert session.passes("git commit --allow-empty -m 'simplify(increment): tidy'")
    assert not session.passes("git commit --allow-empty -m 'simplify(other): tidy'")
    assert conventional.problem("audit(deps): a")
    assert conventional.problem("audit(deps): a", ["audit(deps)"]) is None


def test_the_commit_guard_and_validate_accept_a_kind_that_the_project_adds(machine):
    subject, session = "audit(deps): no findings", Session(machine, "claude")
    machine.git("commit", "-q", "--allow-empty", "-m", subject)
    (machine.repo / "packages/builder-core").mkdir(parents=True)
    for kinds, is_known in (({"audit(other)": {}}, False), ({"audit(deps)": {}}, True)):
        project = {"commits": "conventional", "markers": {"kinds": kinds}}
        machine.write("builder.json", json.dumps(project))
        assert session.passes(f"git commit --allow-empty -m '{subject}'") == is_known
        # Exit 1 both times: this checkout has no generated files.
        found = json.loads(machine.tooling("dev", "validate", "--json", code=1).stdout)["findings"]
        assert any(each["place"].startswith("commit ") for each in found) != is_known


def test_no_text_forges_or_hides_a_field():
    chance = random.Random(1)
    pieces = [*ARM.known, *(f"{name}:" for name in ARM.known), *": \t\n\r\0\x85\u2028-é\udcff"]
    pieces += ["\n\n", "word", "abcdef1"]

    def text():
        return "".join(chance.choices(pieces, k=chance.randrange(12)))

    for _ in range(1000):
        names = chance.sample(ARM.known, chance.randrange(len(ARM.known)))
        fields = {f"x{text()}": text(), **{name: f"{name.lower()}{text()}" for name in names}}
        body = marker_fields.compose(ARM, fields, text())
        read = marker_fields.Fields(ARM, body.encode().decode())
        for name in ARM.known:
            starts = [value[: len(name)] for value in read.values(name)]
            assert starts == ([name.lower()] if name in names else []), body
        noise = marker_fields.Fields(ARM, text() + text())
        assert all(problem.isprintable() for problem in noise.problems())
