"""One thing that an agent can record. A rule or a yes is never a record."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Record:
    def __init__(
        self,
        kind: str,
        topic: str,
        data: dict[str, Any],
        repository: str = "",
        id: str = "",
        at: float | None = None,
    ) -> None:
        self.kind = kind
        #: What it is about, such as a setup step's id.
        self.topic = topic
        self.data = data
        #: Empty for a record that holds everywhere.
        self.repository = repository
        self.id = id or os.urandom(12).hex()
        self.at = time.time() if at is None else at
