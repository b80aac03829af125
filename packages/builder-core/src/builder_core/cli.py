"""Route a call to one command, and turn an error into a message and an exit code."""

from __future__ import annotations

import gc
import os
import sys

from builder_core.errors import BuilderError
from builder_core.harness.events import KINDS

_OBJECTS_PER_COLLECTION = 50_000
_MAX_LOG_CHARACTERS = 16_000


def _run(words: list[str]) -> int:
    # The form that hooks files use skips argparse, whose import costs more than the hook.
    if len(words) == 4 and words[0] == "hook" and words[1] in KINDS and words[2] == "--harness":
        kind, harness = words[1], words[3]
    else:
        from builder_core.commands import routes

        options = routes.parse(words)
        if options.command == "verify" and options.record:  # a maintainer's option
            from builder_core.dev import checkout

            root = checkout.working_copy()
            from builder_core.dev.evals import wiring  # only a checkout has what this needs

            return wiring.record(root, options)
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


def _log(error: Exception) -> str:
    """Keep the traceback of the last unexpected error, and say where it is."""
    import traceback

    from builder_core.system import files, paths
    from builder_core.text.masking import mask, mask_variables
    from builder_core.text.quoting import one_line

    parts = traceback.format_exception(type(error), error, error.__traceback__)
    # Mask first, because a cut could leave a part of a secret.
    lines = mask(mask_variables("".join(parts), os.environ)).splitlines()
    text = "".join(f"{line[:500]}\n" for line in lines)[-_MAX_LOG_CHARACTERS:]
    path = paths.home("error.log")
    try:
        files.write(path, text.encode("utf-8", "backslashreplace").decode())
    except OSError as failure:
        return f"The log {one_line(path, 1000)} cannot be written: {failure.strerror}."
    return f"Report it with the log {one_line(path, 1000)}"


def main() -> int:
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        code = _run(sys.argv[1:])
        sys.stdout.flush()
    except BuilderError as error:
        from builder_core.text.quoting import inert

        print(inert(f"builder: {error.cause}\n{error.fix}"), file=sys.stderr)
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
    except Exception as error:
        print(f"builder: unexpected error ({type(error).__name__}). {_log(error)}", file=sys.stderr)
        return 1
    gc.freeze()  # or the exit searches each object for cycles
    return code


def launch() -> None:
    """The launcher's entry."""
    if sys.argv[1:2] == ["hook"]:
        # A tidy exit adds 0.14 bare starts to pre-tool, which has less room than that in its limit
        # of 3 (instructions by callgrind, on Debian's Python 3.11).
        gc.disable()
        os._exit(main())
    sys.exit(main())
