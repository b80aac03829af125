"""Route a call to one command, and turn an expected error into a message and an exit code."""

from __future__ import annotations

import gc
import os
import sys

from builder_core.errors import BuilderError
from builder_core.harness.events import KINDS

_OBJECTS_PER_COLLECTION = 50_000


def _run(words: list[str]) -> int:
    # The form that hooks files use skips argparse, whose import costs more than the hook.
    if len(words) == 4 and words[0] == "hook" and words[1] in KINDS and words[2] == "--harness":
        kind, harness = words[1], words[3]
    else:
        from builder_core.commands import routes

        options = routes.parse(words)
        if options.command != "hook":
            code: int = options.run(options)
            return code
        kind, harness = options.event, options.harness
    from builder_core.hooks import dispatch

    return dispatch.run(kind, harness)


def _is_in_no_folder() -> bool:
    try:
        return not os.getcwd()
    except FileNotFoundError:
        return True


def main() -> int:
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        code = _run(sys.argv[1:])
        sys.stdout.flush()
    except BuilderError as error:
        print(f"builder: {error.cause}\n{error.fix}", file=sys.stderr)
        return error.exit_code
    except BrokenPipeError:  # the reader, such as `head`, has what it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        if _is_in_no_folder():
            print("builder: This folder no longer exists.\n`cd` to another one.", file=sys.stderr)
            return 1
        print(
            f"builder: {error.filename or 'A file'}: {error.strerror or error}.\n"
            "Check that the path exists, that you can write there and that the disk has room. "
            "Inside a sandbox, run the command in your own terminal.",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        return 130
    gc.freeze()  # or the exit searches each object for cycles
    return code


def launch() -> None:
    """The launcher's entry. A short run gains nothing from garbage collection or a tidy exit."""
    if sys.argv[1:2] == ["hook"]:
        gc.disable()
        os._exit(main())
    code = main()
    if code == 0 and sys.argv[1:2] == ["sessions"]:  # its output is flushed, its files closed
        os._exit(0)
    sys.exit(code)
