"""The options and formats that commands share."""

from __future__ import annotations

import argparse
import json


def add_json(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_harnesses(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("harnesses", nargs="*", metavar="HARNESS", help=f"default: {default}")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
