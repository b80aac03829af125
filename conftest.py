import signal

pytest_plugins = ["support.machine", "support.real", "support.guarded", "support.released"]

# A run in the background of a shell ignores Ctrl-C, and each child would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
