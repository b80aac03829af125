"""The grades of one run of one fixture."""

from __future__ import annotations

from typing import Literal, Optional

from builder_core.dev.evals.documents import Document

#: Where the agent's answers came from.
Source = Literal["account", "script"]


class Mark(Document):
    bullet: str
    #: None if nothing graded it. pydantic cannot read `bool | None` on Python 3.9.
    met: Optional[bool]
    #: The failed check, or the grader's quote. It never goes into a result file.
    why: str


class Trial(Document):
    source: Source
    version: str
    model: str
    date: str
    marks: list[Mark]
