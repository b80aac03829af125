pytest_plugins = ["support.machine", "support.real"]
