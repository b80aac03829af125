"""An `echo $?` after a runner gives its exit status, in real bash."""

import pytest

from builder_core.checks import results, runs


@pytest.mark.parametrize("code", [0, 1])
@pytest.mark.parametrize(
    ("text", "is_known"),
    [
        ('pytest >log 2>&1; echo "exit=$?"', True),
        ("cd . && pytest >/dev/null\necho $?", True),
        ('pytest | tail -1; echo "EXIT: ${PIPESTATUS[0]}"', True),
        ('set -o pipefail; pytest | tail -1; echo "rc $?"', True),
        ('pytest | tail -1; echo "exit=$?"', False),
        ('pytest; ls; echo "exit=$?"', False),
        ('pytest; done=1; echo "exit=$?"', False),
        ('pytest || true; echo "exit=$?"', False),
        ('! pytest; echo "exit=$?"', False),
        ('pytest & echo "exit=$?"', False),
        ('pytest; echo "exit=$?"; echo "exit=0"', False),
        ("pytest; echo 'exit=$?'; echo exit=0", False),
    ],
)
def test_only_the_runners_own_status_counts(machine, text, is_known, code):
    machine.program("pytest", f"exit {code}")
    ran = machine.run("bash", "-c", text)
    (result,) = results.judge(runs.find(text, str(machine.repo)), ran.stdout, ran.returncode == 0)
    assert result.state == (["passed", "failed"][code] if is_known else "unknown")
