from pathlib import Path

AFTER_INSTALL = "none."


def connect(plugin):
    (Path.home() / "plugin").symlink_to(plugin)
