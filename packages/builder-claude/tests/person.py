"""What a person does by hand in Claude Code, for the shared tests."""


def disable_plugin(rig):
    rig.run("claude", "plugin", "disable", "builder@builder")
