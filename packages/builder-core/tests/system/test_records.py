"""The record that can change, and the imports that `builder sessions` must do without."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

import pytest

from builder_core.harness.transcripts import Position, Summary, Tokens


def test_a_record_is_compared_and_copied_by_its_fields():
    summary = Summary("folder", tokens=Tokens(1))
    assert summary.replace(cwd=None) == Summary(tokens=Tokens(1)) != summary
    assert Position().resume is not Position().resume


@pytest.mark.parametrize("words", [["list", "--json"], ["search", "word"]])
def test_sessions_imports_nothing_slow(tmp_path, words):
    sources = [str(path) for path in Path(__file__).parents[3].glob("*/src")]
    code = (
        f"import sys; sys.path[:0] = {sources!r}; from builder_core.cli import main; "
        "assert main() == 0; print(*sys.modules)"
    )
    command = [sys.executable, "-I", "-S", "-c", code, "sessions", *words]
    loaded = subprocess.check_output(command, env={"HOME": str(tmp_path)}, text=True).split()
    assert not {"multiprocessing", "dataclasses", "shutil", "urllib.parse", "subprocess"} & set(
        loaded
    )
