"""What a person does by hand in Claude Code, for the shared tests."""

import json


def disable_plugin(rig):
    rig.run("claude", "plugin", "disable", "builder@builder")


def allow_the_shell(rig):
    path = rig.home / ".claude/settings.json"
    permissions = {"allow": ["Bash"], "disableAutoMode": "disable"}
    path.write_text(json.dumps({**json.loads(path.read_bytes()), "permissions": permissions}))
