pytest_plugins = ["support.machine", "support.real", "support.guarded"]
