"""`builder approve`: the yes from the person's own terminal."""

from __future__ import annotations

import argparse
import sys
import termios

from builder_core.errors import BuilderError
from builder_core.guards import approval, yes_words
from builder_core.harness import registry
from builder_core.ledger import store
from builder_core.ledger.holds import Hold
from builder_core.text import send_words, times
from builder_core.text.quoting import one_line

_AGAIN = "Tell the agent to run the call again."
_MAX_LINE = 2000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "code", nargs="?", metavar="CODE", help="such as k482; default: show each call that waits"
    )
    parser.add_argument(
        "--always", action="store_true", help="also add a rule that allows that send from now on"
    )


def _shown(hold: Hold) -> str:
    about = hold.about
    place = f" in {about['folder']}" if about.get("folder") else ""
    lines = [f"- {line}" for line in about["summary"]]
    lines += [f"$ {about['command']}"] if about.get("command") else []
    lines += ["Answer it at the prompt in that session."] if about.get("at_prompt") else []
    head = f"{hold.code}: {times.ago(hold.at)}, {hold.harness}{place}"
    return "\n  ".join(one_line(line, _MAX_LINE) for line in (head, *lines))


def _choice(hold: Hold) -> str:
    """The whole word that the person chose, or "" to leave the call waiting."""
    words = ["yes", *(["always"] if hold.about["rules"] else []), "no"]
    meant = {"": "", **{typed: word for word in words for typed in (word, word[0])}}
    for kind, pattern, _ in hold.about["rules"] or ():
        what = send_words.of_rule(kind, one_line(pattern, _MAX_LINE))
        print(f"  `always` adds a rule: allow {what}")
    while True:
        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # keys from before the question are no answer
        print(f"Approve? {', '.join(words)}, or Enter to skip: ", end="", flush=True)
        typed = input().strip().lower()
        if typed in meant:
            return meant[typed]


def _offer(hold: Hold) -> None:
    choice = _choice(hold)
    if choice == "no":
        approval.dismiss(hold)
        print("It no longer waits. If the agent tries it again, builder asks again.")
    elif choice:
        try:
            print(
                approval.grant(hold.code, always=choice == "always", speaker=None), _AGAIN, sep="\n"
            )
        except approval.NoSuchHoldError:
            print("It got its answer in another place.")


def _go_through() -> int:
    with store.reading() as db:
        waiting = approval.questions(db)
    asks = all(s and s.isatty() for s in (sys.stdin, sys.stdout)) and not list(registry.marked())
    for number, hold in enumerate(waiting):
        print(("\n" if number else "") + _shown(hold))
        if asks and not hold.about.get("at_prompt"):
            try:
                _offer(hold)
            except EOFError:
                print()
                break
    if not waiting:
        print("No call waits for your yes.")
    elif not asks:
        print("\nTo approve one, run `builder approve CODE` in your own terminal.")
    return 0


def run(options: argparse.Namespace) -> int:
    if options.code is None and not options.always:
        return _go_through()
    yes = yes_words.parse(f"yes {options.code or ''}")
    if yes is None:
        raise BuilderError(
            "--always needs a code."
            if options.code is None
            else f"{options.code!r} is not a code.",
            "A code is a letter and three digits. `builder approve` shows those that wait.",
            wrong_call=True,
        )
    # The guard holds this command too, but it cannot see one inside a script.
    for adapter in registry.marked():
        raise BuilderError(
            f"This command runs inside {adapter.TITLE}, so it can come from the agent.",
            "Run it in your own terminal.",
        )
    print(approval.grant(yes[1], always=options.always, speaker=None))
    print(_AGAIN)
    return 0
