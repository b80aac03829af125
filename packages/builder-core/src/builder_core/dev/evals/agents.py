"""A real harness in a stage, with a maintainer's account or with the scripted model."""

from __future__ import annotations

import os
from typing import ClassVar

from builder_core.dev.evals.fixtures import Script
from builder_core.dev.evals.results import Source
from builder_core.dev.evals.stage import Stage
from builder_core.dev.evals.transcript import Transcript
from builder_core.errors import BuilderError
from builder_core.harness import headless
from builder_core.harness.contract import Adapter
from builder_core.harness.runner import Say, Shell
from builder_core.system import process
from builder_core.text.masking import mask
from builder_core.text.quoting import one_line


class Agent:
    #: Where its answers come from. Only "account" is behaviour.
    SOURCE: ClassVar[Source]

    def __init__(self, adapter: Adapter, program: str, model: str | None, seconds: int) -> None:
        self.adapter, self._headless = adapter, headless.find(adapter)
        self._program, self.model, self._seconds = program, model, seconds
        self._credentials: dict[str, str] = {}

    def enter(self, stage: Stage) -> None:
        """Put the harness on the stage's PATH."""
        stage.rig.link(self.adapter.PROGRAMS[0], os.path.realpath(self._program))

    def version(self, stage: Stage) -> str:
        return process.version(self.adapter.PROGRAMS[0], stage.rig.env)

    def hide(self, text: str) -> str:
        for secret in self._credentials.values():
            text = text.replace(secret, "***")
        return mask(text)

    def ask(self, stage: Stage, prompt: str) -> Transcript:
        """A run that breaks off is an error, so that an outage never counts as behaviour."""
        rig, settings, title = stage.rig, stage.settings, self.adapter.TITLE
        limits = settings.allowed_tools, settings.denied_programs
        task = headless.Task(self.model, *limits, *stage.git_folders(), rig.env)
        launch = self._headless.launch(task)
        try:
            done = process.run(
                [self.adapter.PROGRAMS[0], *launch.arguments],
                env={**rig.env, **launch.env, **self._credentials},
                cwd=str(stage.folder),
                stdin=prompt,
                seconds=self._seconds,
            )
        except BuilderError as error:
            raise BuilderError(error.cause, "If it needs longer, raise --timeout.") from error
        transcript = Transcript.of(stage.probe("sessions", self.adapter.NAME))
        if done.code or not transcript.reply:
            said = one_line(self.hide(f"{done.out}\n{done.err}")[-400:], 400)
            how = f"exit {done.code}" if done.code else "no reply"
            raise BuilderError(
                f"{title} ended with {how}: {said}", "Check the key, the model and the network."
            )
        return transcript


class Account(Agent):
    """The key is all that it takes from the maintainer, so it reaches only the vendor's model."""

    SOURCE = "account"

    def __init__(self, adapter: Adapter, program: str, model: str | None, seconds: int) -> None:
        super().__init__(adapter, program, model, seconds)
        names = self._headless.CREDENTIALS
        given = {name: os.environ.get(name, "").strip() for name in names}
        self._credentials = {name: value for name, value in given.items() if value}
        if not self._credentials:
            raise BuilderError(
                f"No key for {adapter.TITLE} is set, and builder does not read your own login.",
                f"Set {' or '.join(names)}. To try the run with no account, add --scripted good.",
                wrong_call=True,
            )


class Scripted(Agent):
    SOURCE = "script"

    def __init__(
        self, adapter: Adapter, program: str, model: str | None, seconds: int, script: Script
    ) -> None:
        super().__init__(adapter, program, model, seconds)
        self._script = script

    def enter(self, stage: Stage) -> None:
        model = stage.rig.add(self.adapter, self._program).model
        # The second reply is for the stop gate, which can ask once more.
        model.load([*map(Shell, self._script.run), *[Say(self._script.say)] * 2])
