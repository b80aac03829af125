"""`builder ledger backup`, `restore` and `prune`"""

from __future__ import annotations

import argparse
import os

from builder_core.commands import output
from builder_core.ledger import backups, pruning, store


def configure_backup(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    output.add_json(parser)


def run_backup(options: argparse.Namespace) -> int:
    target = os.path.abspath(options.file)
    backups.make(target)
    output.report(options, {"backup": target}, f"Copied the ledger to {target}.")
    return 0


def configure_restore(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    output.add_json(parser)


def run_restore(options: argparse.Namespace) -> int:
    source = os.path.abspath(options.file)
    kept = backups.restore(source)
    text = f"Restored the ledger, with its send rules, from {source}."
    text += f"\nThe ledger that it replaced is now {kept}." if kept else ""
    output.report(options, {"restored": source, "replaced": kept}, text)
    return 0


def configure_prune(parser: argparse.ArgumentParser) -> None:
    output.add_json(parser)


def run_prune(options: argparse.Namespace) -> int:
    holds, outputs = pruning.everything()
    size = os.path.getsize(store.path())
    output.report(
        options,
        {"holds": holds, "outputs": outputs, "bytes": size},
        f"Dropped what was over {pruning.KEEP_DAYS} days old. Holds: {holds:,}. "
        f"Outputs of checks: {outputs:,}. The ledger has {size / 1e6:.1f} MB.",
    )
    return 0
