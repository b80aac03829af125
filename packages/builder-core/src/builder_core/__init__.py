"""The core of builder: habits, hooks and commands for every harness."""

__version__ = "0.1.0"  # x-release-please-version
