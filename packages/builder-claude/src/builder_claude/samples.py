"""Made-up session files in Claude Code's shape, for the benchmark, and how to run ccusage."""

from __future__ import annotations

import json
import random
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from builder_core.harness.transcripts import Tokens

Row = dict[str, Any]

PEER = "ccusage"
PEER_PACKAGE = "ccusage@20.0.24"
PEER_ARGUMENTS: tuple[str, ...] = ("claude", "session", "--json", "--offline")
COMMON_WORD = "retry"
RARE_WORD = "tamarind"
LOG_FOLDER = ".claude/projects"

_WORDS = (
    *("the", "test", "fails", "because", "value", "return", "self", "import", "from", "config"),
    *("error", "path", "request", "cache", "queue", "index", "with", "None", "user", "file"),
)
_RARE_WORDS = (COMMON_WORD, "key", "passed", "https://example.com/docs", "\u2192", '"quoted"')
_SESSION_BYTES = (60_000, 150_000, 300_000, 600_000, 1_200_000, 3_700_000)
#: As in public logs, half of the results take under 4 KB, and results are most of the bytes.
_OUTPUT_LINES = (1, 3, 7, 13, 22, 36, 60, 110, 210, 550)
_FIRST_SECOND = 1_760_000_000


def peer_tokens(printed: str) -> Tokens:
    totals = json.loads(printed)["totals"]
    names = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")
    return Tokens(*(totals[name] for name in names))


class _Writer:
    def __init__(self, project: Path) -> None:
        self.chance, self.spent = random.Random(1), Tokens()
        self._cwd, self._now = str(project), _FIRST_SECOND
        self._lines = [self._line() for _ in range(20_000)]

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.chance.getrandbits(128), version=4))

    def _line(self) -> str:
        words = self.chance.choices(_WORDS, k=self.chance.randint(3, 12))
        words.append(f"name{self.chance.randrange(10_000)}")
        if self.chance.random() < 0.1:
            words.append(self.chance.choice(_RARE_WORDS))
        return " ".join(words)

    def _text(self, lines: int) -> str:
        return "\n".join(self.chance.choices(self._lines, k=lines))

    def _row(self, kind: str, **fields: object) -> Row:
        self._now += 2
        return {
            "parentUuid": self.new_id(),
            "isSidechain": False,
            **fields,
            "type": kind,
            "uuid": self.new_id(),
            "timestamp": time.strftime("%Y-%m-%dT%H:%M:%S.500Z", time.gmtime(self._now)),
            "userType": "external",
            "entrypoint": "cli",
            "cwd": self._cwd,
            "version": "2.1.358",
            "gitBranch": "main",
        }

    def _reply(self, blocks: list[Row], stop: str) -> Iterator[Row]:
        """One row for each block. Only the last has the whole output count."""
        pick, name = self.chance.randint, self.new_id().replace("-", "")
        tokens = Tokens(pick(1, 50), pick(20, 900), pick(10_000, 150_000), pick(0, 4000))
        self.spent = Tokens(*map(sum, zip(self.spent, tokens)))
        for block in blocks:
            usage = {
                "input_tokens": tokens.input,
                "cache_creation_input_tokens": tokens.cache_write,
                "cache_read_input_tokens": tokens.cache_read,
                "output_tokens": tokens.output if block is blocks[-1] else 1,
                "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
                "service_tier": "standard",
                "cache_creation": {
                    "ephemeral_1h_input_tokens": 0,
                    "ephemeral_5m_input_tokens": tokens.cache_write,
                },
            }
            message = {
                "id": f"msg_{name}",
                "type": "message",
                "role": "assistant",
                "model": "claude-sonnet-4-5",
                "content": [block],
                "stop_reason": stop,
                "usage": usage,
            }
            yield self._row("assistant", message=message, requestId=f"req_{name}")

    def _step(self) -> Iterator[Row]:
        name, printed = f"toolu_{self.new_id()}", self._text(self.chance.choice(_OUTPUT_LINES))
        call = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": self._text(1)}}
        yield self._row("progress", data=[self.new_id() for _ in range(90)])
        thought = {"type": "thinking", "thinking": self._text(25)}  # replies are a fifth of a log
        yield from self._reply([thought, call], "tool_use")
        result = {"tool_use_id": name, "type": "tool_result", "content": printed, "is_error": False}
        yield self._row(
            "user",
            message={"role": "user", "content": [result]},
            toolUseResult={"stdout": printed, "stderr": "", "interrupted": False},
        )

    def opening(self) -> list[Row]:
        return [self._row("attachment", attachment={"type": "skills", "content": self._text(700)})]

    def request(self, words: str) -> list[Row]:
        return [self._row("user", message={"role": "user", "content": words})]

    def turn(self) -> Iterator[Row]:
        yield from self.request(self._text(2))
        for _ in range(self.chance.randint(1, 12)):
            yield from self._step()
        yield from self._reply([{"type": "text", "text": self._text(8)}], "end_turn")

    def write(self, path: Path, session: str, rows: list[Row], size: float) -> list[Row]:
        """Write the rows, then new turns up to the size. Returns the last turn."""
        path.parent.mkdir(parents=True, exist_ok=True)
        own = {"sessionId": session, "isSidechain": path.name.startswith("agent-")}
        with path.open("w", encoding="utf-8") as file:
            while file.tell() < size:
                last = list(self.turn())
                for row in rows + last:
                    line = json.dumps({**row, **own}, separators=(",", ":"), ensure_ascii=False)
                    file.write(line + "\n")
                rows = []
        return last


def write_logs(home: Path, project: Path, megabytes: float) -> Tokens:
    """One session in five has a subagent, and one in ten repeats a turn of another."""
    writer, left, number = _Writer(project), megabytes * 1e6, 0
    last: list[Row] = []
    while left > 0:
        number += 1
        session, size = writer.new_id(), min(left, writer.chance.choice(_SESSION_BYTES))
        folder = home / ".claude" / "projects" / f"-project-{number % 12}"
        written = [folder / f"{session}.jsonl"]
        copied = [] if number % 10 else last
        rare = writer.request(RARE_WORD) if number % 50 == 1 else []
        last = writer.write(written[0], session, writer.opening() + copied + rare, size)
        if number % 5 == 0:
            written.append(folder / session / "subagents" / f"agent-a{number:016x}.jsonl")
            writer.write(written[1], session, writer.opening(), size / 4)
        left -= sum(path.stat().st_size for path in written)
    return writer.spent
