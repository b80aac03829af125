"""Patches that git mails."""

from __future__ import annotations

import os

from builder_core.basics.shell.command import Word
from builder_core.basics.shell.options import Options
from builder_core.habits.guards.classifier import hosts
from builder_core.habits.guards.classifier.arguments import is_on, locate
from builder_core.habits.guards.classifier.families.git_call import Call
from builder_core.habits.guards.classifier.send import Send

_RECIPIENTS = ("--to", "--cc", "--bcc")


def sends(call: Call) -> list[Send]:
    options = Options(call.arguments, (*_RECIPIENTS, "--smtp-server", "--from", "--subject"))
    if is_on(options, "--dry-run") or options.has("-h", "--help", "--dump-aliases"):
        return []
    if call.verb == "imap-send":
        return [Send("message", "imap", "git imap-send uploads mail", exact=False)]
    # Port 25 on loopback is a relay. Any other port there is a test's mail sink.
    server = options.value("--smtp-server") or ""
    port = server.rpartition(":")[2] if ":" in server else options.value("--smtp-server-port")
    if hosts.is_local(server) and port not in (None, "25", "465", "587"):
        return []
    paths = (locate(call.folder, word) for word in options.operands)
    files = tuple(path for path in paths if path and os.path.isfile(path))
    lists = options.values(*_RECIPIENTS)
    exact = options.has("--to") and not any(isinstance(word, Word) for word in lists)
    exact &= not options.has("--to-cmd", "--cc-cmd")
    names = (name for word in lists for name in word.split(","))
    addresses = dict.fromkeys(name.rpartition("<")[2].strip("> ").lower() for name in names)
    return [
        Send("message", address, "git send-email sends mail", exact=exact, files=files)
        for address in addresses or ["mail"]
    ]
