"""The toy harness. It plays the next step in a file, and logs what it was given."""

import json
import os
import subprocess
import sys
from pathlib import Path


def main(state_path, model, *tools):
    state = json.loads(Path(state_path).read_bytes())
    if model == "--version":
        return print(state["version"])
    prompt, step = sys.stdin.read(), state["steps"].pop(0)
    state["version"] = step.get("updates_to", state["version"])
    given = {"model": model, "tools": tools, "prompt": prompt, "env": dict(os.environ)}
    state["runs"].append({**given, "plugin": (Path.home() / "plugin/skills").is_dir()})
    Path(f"{state_path}.new").write_text(json.dumps(state), "utf-8")
    os.replace(f"{state_path}.new", state_path)
    calls = [(command, subprocess.getoutput(command)) for command in step.get("run", [])]
    if "fails" in step:
        sys.exit(step["fails"])
    session = {"model": model, "prompt": prompt, "calls": calls, "reply": step["say"]}
    return (Path.home() / "session.json").write_text(json.dumps(session), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
