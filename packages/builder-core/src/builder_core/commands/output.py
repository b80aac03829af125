"""The options and formats that commands share."""

from __future__ import annotations

import argparse
import json

from builder_core.text.quoting import inert


def add_json(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_harnesses(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("harnesses", nargs="*", metavar="HARNESS", help=f"default: {default}")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def report(options: argparse.Namespace, fields: object, text: str) -> None:
    """Print the fields for --json, and the text otherwise."""
    if options.json:
        print_json(fields)
    else:
        print(inert(text))


def count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**9:
        raise argparse.ArgumentTypeError("give a whole number of 1 or more")
    return int(text)


def add_limit(parser: argparse.ArgumentParser, default: int) -> None:
    parser.add_argument("--limit", type=count, default=default, help="default: %(default)s")


def add_interval(parser: argparse.ArgumentParser, default: int) -> None:
    parser.add_argument(
        "--interval",
        type=count,
        default=default,
        metavar="SECONDS",
        help="the wait between two looks of --watch (default: %(default)s)",
    )


def not_blank(text: str) -> str:
    """An argparse type for text that builder stores. Bytes that are not text become "?"."""
    if not text.strip():
        raise argparse.ArgumentTypeError("it is empty")
    return text.strip().encode("utf-8", "replace").decode()
