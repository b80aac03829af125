"""Each key here is made up at run time."""

import random
import string

import pytest

from builder_core.text import masking, secret_forms

COMMANDS = (
    "echo {0}{long} | gh secret set K",
    "echo {0} | gh secret \\\n  set K",
    "aws configure set aws_secret_access_key {0}",
    "SECRET_KEY_BASE={0} rails s",
    "git config --global service.token {0}",
    "psql -c \"ALTER USER app PASSWORD '{0}'\"",
    "psql -c 'CREATE ROLE app PASSWORD\n'\\''{0}'\\'",
    "mysql -e \"GRANT ALL ON *.* TO app IDENTIFIED BY 'a;b {0}'\"",
    "kubectl apply -f - <<END\ndata:\n  a: {0}\n  b: {long}\nkind: Secret\nEND",
    """echo '{{"kind": "Secret", "data": {{"a": "{0}"}}}}' | kubectl apply -f -""",
    "curl -d x https://me:{0}{long:.400}@api.example.com/a",
    "printf 'a\\nghp_{0}'",
    "echo shpat_{0}",
)


def made_up(rng, length=36, letters=string.ascii_letters + string.digits):
    return "".join(rng.choices(letters, k=length))


def test_no_secret_of_a_held_call_is_stored_or_shown(machine, session):
    rng, codex = random.Random(1), session()
    for form in COMMANDS:
        secret = made_up(rng)
        decision, said = codex.shell("git push; " + form.format(secret, long=made_up(rng, 4200)))
        assert decision == "deny" and secret[:8] not in said, form
        stored = b"".join(p.read_bytes() for p in machine.ledger.parent.glob("ledger.db*"))
        assert b"git.example.com" in stored and secret[:8].encode() not in stored, form


def test_a_cut_at_any_place_shows_no_part_of_a_secret():
    rng = random.Random(2)
    for _ in range(1500):
        secret, limit = made_up(rng), rng.randrange(60, 400)
        # A long value shrinks to the mask, which brings the text at the cut into view.
        before = rng.choice(["echo ", "TOKEN="]) + "x" * rng.randrange(1500)
        form = rng.choice(COMMANDS).format(secret, long=made_up(rng, 2000))
        kept = masking.mask_command_start(f"{before}; {form}", limit)
        assert secret[:6] not in kept and len(kept) <= max(limit, 80), form[:60]


def test_a_receipt_has_no_secret_whose_start_was_cut(machine):
    rng = random.Random(3)
    lines = [[made_up(rng, 64) for _ in range(50)] for _ in range(6)]
    kind = "PRIVATE KEY-----"
    keys = ["\n".join([f"-----BEGIN {kind}", *each, f"-----END {kind}\n"]) for each in lines]
    machine.write(machine.root / "keys", "".join(keys))
    machine.builder("prove", "--", f"cat ../keys; : {lines[0][0]} gh secret set K")
    stored = machine.ledger.read_bytes()
    assert b"END PRIVATE" in stored
    assert not any(line.encode() in stored for each in lines for line in each)


@pytest.mark.parametrize(
    "text",
    [
        "SECRET_KEY_FILE=/run/a TOKENIZERS_PARALLELISM=false make",
        "token_count=5 task-with-a-very-long-name test_rk_is_a_long_name_too",
        "set the token in the file, identified by its name",
        "gh pr create --title 'auth: keep a session alive'",
    ],
)
def test_ordinary_text_stays(text):
    assert masking.mask_command(text) == text


def test_what_the_scan_finds_the_mask_hides():
    rng = random.Random(4)
    aws = "AKIA" + made_up(rng, 16, string.ascii_uppercase)
    for key in ("ghp_" + made_up(rng), "sk_live_" + made_up(rng), "AIza" + made_up(rng, 35), aws):
        for text in (f"a {key} b", f'"a\\n{key}"', f"a-{key}"):
            (found,) = secret_forms.find(text)
            assert text[found.start : found.end] == key
            assert key[-12:] not in masking.mask_prose(text)
        assert not list(secret_forms.find(key[:-7] + "EXAMPLE"))
