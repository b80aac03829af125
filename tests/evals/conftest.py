"""The fixtures' repositories are data."""

collect_ignore_glob = ["*"]
