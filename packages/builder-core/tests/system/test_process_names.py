"""Names on a system with no /proc. The rows follow the manual of macOS's ps."""

import pytest

from builder_core.system import process_table


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("claude", "claude"),
        ("/Users/a b/.local/share/claude/versions/2.1.358", "claude"),
        ("/opt/homebrew/bin/codex", "codex"),
        ("/opt/homebrew/Caskroom/codex/1/codex-aarch64-apple-darwin", "codex"),
        ("-zsh", "zsh"),
    ],
)
def test_a_process_has_its_programs_name(monkeypatch, command, program):
    def ps(*words):
        assert words[1].endswith(",comm=")
        return f"1 Thu Jan  1 10:00:00 2026 {command}\n" if "-p" in words else f"7 1 {command}\n"

    monkeypatch.setattr(process_table, "_ps", ps)
    monkeypatch.setattr(process_table.os.path, "isdir", lambda path: False)
    for process in (process_table.one(7), process_table.table()[7]):
        assert process.runs((program,)) and not process.runs(("code", "node"))
