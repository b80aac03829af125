"""An interactive harness in tmux, on the rig's own socket."""

import time
from contextlib import contextmanager

from builder_core.system import process
from support.real import need


class Terminal:
    def __init__(self, rig, window=""):
        self.rig, self.target = rig, ("-t", f":{window}")
        self.tmux = [need("tmux"), "-S", str(rig.root / "tmux"), "-f", "/dev/null"]

    def screen(self):
        return self.rig.run(*self.tmux, "capture-pane", *self.target, "-p", "-J")

    def wait_until(self, is_true, seconds=60):
        deadline = time.monotonic() + seconds
        while not is_true():
            assert time.monotonic() < deadline, self.screen()
            time.sleep(0.1)

    def wait_for(self, text):
        self.wait_until(lambda: text in self.screen())

    def press(self, key):
        self.rig.run(*self.tmux, "send-keys", *self.target, key)

    def type(self, text):
        self.rig.run(*self.tmux, "send-keys", *self.target, "-l", text)
        self.wait_for(text)
        time.sleep(0.3)  # an Enter that comes at once counts as a part of a paste
        self.press("Enter")


@contextmanager
def terminal(rig, *command):
    opened = Terminal(rig)
    rig.run(*opened.tmux, "new-session", "-d", "-x", "200", "-y", "60", *command)
    try:
        yield opened
    finally:
        process.run([*opened.tmux, "kill-server"], env=rig.env)
