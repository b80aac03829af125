"""What a person does by hand in Codex, for the shared tests."""

from builder_codex import app_server


def _configure(rig, key, value):
    edit = {"keyPath": key, "value": value, "mergeStrategy": "upsert"}
    app_server.request("config/batchWrite", {"edits": [edit]}, rig.env)


def trust_new_hooks(rig):
    """Say yes at Codex's prompt. Returns the keys of the hooks that needed it."""
    (listed,) = app_server.request("hooks/list", {"cwds": [str(rig.project)]}, rig.env)["data"]
    new = [hook for hook in listed["hooks"] if hook["trustStatus"] != "trusted"]
    _configure(rig, "hooks.state", {h["key"]: {"trusted_hash": h["currentHash"]} for h in new})
    return [hook["key"] for hook in new]


def disable_plugin(rig):
    _configure(rig, "plugins", {"builder@builder": {"enabled": False}})


def keep_the_model(rig):
    """Choose "Use existing model" on the screen that offers a newer one."""
    _configure(rig, "notice.model_migrations", {"gpt-5.5": "gpt-6-sol"})
