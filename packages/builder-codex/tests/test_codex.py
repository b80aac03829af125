import json

from support.machine import ROOT


def test_an_answer_holds_only_keys_that_codex_knows(machine):
    for stdin in ("{}", "cut"):
        answer = json.loads(machine.hook("session-start", "codex", stdin=stdin))
        assert set(answer) <= {"hookSpecificOutput", "systemMessage"}
        assert set(answer["hookSpecificOutput"]) == {"hookEventName", "additionalContext"}


def test_the_hooks_file_has_one_top_level_key():
    assert list(json.loads((ROOT / "hooks/codex.json").read_bytes())) == ["hooks"]
