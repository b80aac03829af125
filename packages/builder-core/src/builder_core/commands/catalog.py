"""Each command: where its code is, and what help says about it.

A command's module has `configure(parser)` and `run(options)`. In a module with several
commands, the route is `MODULE:VERB` and those names end in `_VERB`.
"""

from __future__ import annotations

from typing import NamedTuple


class Route(NamedTuple):
    module: str
    summary: str
    example: str

    @property
    def needs_package(self) -> bool:
        """A plugin copy has only the standard library, and no `builder dev`."""
        return self.example.split(" ")[0] in ("install", "verify", "init", "sync", "team", "dev")


JOBS = {
    "Set up": {
        "install": Route("plugin.install", "Install or upgrade the plugin", "install"),
        "uninstall": Route("plugin.uninstall", "Remove the plugin; keep its state", "uninstall"),
        "doctor": Route("plugin.doctor", "Check the install on each harness (agent CLI)", "doctor"),
        "verify": Route("plugin.verify.command", "Test builder on a real harness", "verify"),
        "next": Route("setup.commands:next", "Show the setup step that is due", "next --json"),
        "answer": Route("setup.commands:answer", "Answer a setup step", "answer gstack later"),
        "signals": Route(
            "setup.commands:signals", "Show the facts behind the setup steps", "signals"
        ),
        "off": Route("switch.commands:off", "Turn builder off, or one part of it", "off stop-gate"),
        "on": Route("switch.commands:on", "Turn builder on again", "on"),
        "completion": Route(
            "commands.completion", "Print a shell's completion script", "completion bash"
        ),
    },
    "Outside": {
        "explain": Route(
            "hooks.explain",
            "Show what builder would do about a shell command",
            "explain 'git push'",
        ),
        "rules": Route(
            "guards.rules_command",
            "List or change what an agent may send off this machine",
            "rules preset everyday",
        ),
        "approve": Route(
            "guards.approve_command", "Answer the tool calls that wait for your yes", "approve k482"
        ),
        "sends": Route(
            "guards.commands:sends", "Show the sends that were held, allowed and run", "sends --all"
        ),
        "reach": Route("reach.command", "Notify the person, or check a message", "reach channel"),
    },
    "Record": {
        "goal": Route(
            "record.commands:goal", "Record who the work is for", "goal --for WHO --outcome TEXT"
        ),
        "decide": Route("why.decide", "Record a decision and its reason", "decide TEXT --why TEXT"),
        "decisions": Route(
            "why.listing", "List, search or export decisions", "decisions --markdown"
        ),
        "why": Route("why.command", "Show the reasons behind a file or a line", "why price.py:12"),
        "prove": Route(
            "record.prove", "Run a check and keep the result as proof", "prove -- make test"
        ),
        "report": Route(
            "usage.work:report",
            "Show this work's goal, decisions, proof and sends",
            "report --markdown",
        ),
        "undo": Route(
            "undo.command", "Bring back uncommitted work that an agent destroyed", "undo --list"
        ),
        "ledger backup": Route(
            "commands.ledger:backup", "Copy the ledger to a new file", "ledger backup FILE"
        ),
        "ledger restore": Route(
            "commands.ledger:restore", "Put a backup in the ledger's place", "ledger restore FILE"
        ),
        "ledger prune": Route(
            "commands.ledger:prune", "Drop old holds and output; shrink the file", "ledger prune"
        ),
    },
    "Sessions": {
        "status": Route(
            "status.command", "Show what waits for you, this work and the live sessions", "status"
        ),
        "sessions": Route(
            "sessions.command", "List, show or search agent sessions", "sessions search refund"
        ),
        "usage": Route("usage.command", "Show tokens and their cost", "usage --by model"),
        "replay": Route(
            "replay.command",
            "Show what builder would have done in past sessions",
            "replay --since 7d",
        ),
        "handoff": Route(
            "sessions.handoff.command", "Brief the next agent on a session", "handoff"
        ),
        "fleet": Route("sessions.fleet.command", "Show the live agent sessions", "fleet --json"),
        "budget": Route("budget.command", "Say whether your usage limits will last", "budget"),
        "statusline": Route(
            "budget.status_line_command", "Note the limits from a status line", "statusline"
        ),
        "intake": Route(
            "intake.command", "Sort tasks: seen, in motion or raw", "intake tasks.json"
        ),
        "graph": Route("graph.command", "Show which code graphs are stale", "graph"),
    },
    "Tickets": {
        "ticket start": Route(
            "tickets.start",
            "Claim a ticket and make its worktree",
            "ticket start 42 --base main",
        ),
        "ticket setup": Route(
            "tickets.preparing", "Approve and run a worktree's setup", "ticket setup 42"
        ),
        "ticket show": Route("tickets.show", "Print a ticket's text", "ticket show 42"),
        "ticket list": Route(
            "tickets.listing", "Show each ticket's owner and state", "ticket list --watch"
        ),
        "ticket mark": Route(
            "tickets.markers.mark", "Write a marker commit", "ticket mark simplify --pass simplify"
        ),
        "ticket review": Route(
            "tickets.review.command", "Have another vendor review the work", "ticket review"
        ),
        "ticket overrule": Route(
            "tickets.review.overrule",
            "Accept work that a review blocks",
            'ticket overrule "The limit is intended"',
        ),
        "ticket check": Route(
            "tickets.markers.check",
            "Check the markers in a range",
            "ticket check main HEAD --marker review",
        ),
        "ticket handback": Route(
            "tickets.handback",
            "Check the work, push it and report",
            "ticket handback --check",
        ),
        "ticket clean": Route(
            "tickets.clean.command", "Remove a worktree if nothing is lost", "ticket clean 42"
        ),
    },
    "Repository": {
        "init": Route("sync.init", "Write builder.json from what is here", "init --yes"),
        "sync": Route("sync.command", "Write each harness's project files", "sync --diff"),
        "team install": Route(
            "team.install:install", "Adopt the pack; set up the git gates", "team install"
        ),
        "team status": Route("team.status", "Show the pack's lag and log", "team status"),
        "team check": Route("team.check", "Check a pack, in its own repository", "team check"),
        "team hold": Route("team.pinning:hold", "Pin the pack to one commit", "team hold"),
        "team release": Route("team.pinning:release", "Unpin the pack", "team release"),
        "team refresh": Route(
            "team.refresh", "Adopt the tip; change only ignored files", "team refresh"
        ),
        "team remove": Route("team.install:remove", "Remove the git gates", "team remove"),
        "run-hook": Route(
            "sync.run_hook",
            "Run a team's hook for a harness",
            "run-hook NAME stop lint --run ./lint.sh",
        ),
    },
    "Maintainers": {
        "dev demo": Route("dev.demo", "Show one piece of work on a real harness", "dev demo"),
        "dev generate": Route("dev.generate", "Write the generated files", "dev generate --check"),
        "dev validate": Route(
            "dev.validate.command", "Check skills, docs, manifests and commits", "dev validate"
        ),
        "dev eval": Route(
            "dev.evals.command", "Grade an agent's behaviour", "dev eval --harness NAME"
        ),
        "dev bench": Route("dev.bench.command", "Measure speed and memory", "dev bench"),
        "hook": Route("commands.hook", "Answer a harness's event", "hook stop --harness NAME"),
        "gate": Route("gates.command", "Run a git gate, in a hook or in CI", "gate pre-commit"),
    },
}
ROUTES = {name: route for routes in JOBS.values() for name, route in routes.items()}
