"""Run builder with `python -m builder_core`."""

from builder_core.cli import main

raise SystemExit(main())
