"""`builder on`"""

from __future__ import annotations

import argparse
import os

from builder_core.commands import off
from builder_core.habits import switch

configure = off.configure


def run(options: argparse.Namespace) -> int:
    switch.turn_on(off.chosen_scope(options))
    still_off = switch.off_scope(os.getcwd())
    print(off.describe(still_off) if still_off else "builder is on.")
    return 1 if still_off else 0
