"""The one error that builder expects."""


class BuilderError(Exception):
    """A failure with a cause and a fix. The command line prints both, with no traceback."""

    def __init__(self, cause: str, fix: str, *, wrong_call: bool = False) -> None:
        super().__init__(f"{cause} {fix}")
        self.cause = cause
        self.fix = fix
        self.exit_code = 2 if wrong_call else 1
