"""The options of `builder hook`. The command line hands the call to the hooks layer."""

from __future__ import annotations

import argparse

from builder_core.harness.events import KINDS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("event", choices=KINDS, metavar="EVENT", help=", ".join(KINDS))
    parser.add_argument("--harness", default="", help="default: BUILDER_HARNESS, or detected")
