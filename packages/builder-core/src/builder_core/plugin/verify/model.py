"""A scripted model on loopback. It shows the wiring, never an agent's behaviour."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from builder_core.harness.runner import Call, Reply, Runner, Say, Shell, Subagent, Turn
from builder_core.harness.wires import Body
from builder_core.soul import command

#: The answer to each side request.
SUMMARY = "A summary of the work so far."
_MAIN = ""
_SUBAGENT_WAIT_SECONDS = 30


@dataclass(frozen=True)
class Request:
    """One turn that the harness asked for."""

    #: Every string in the request, joined. Harnesses put the same thing in different fields.
    text: str
    #: The prompt of the subagent that asked, or empty.
    subagent: str


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


class Model:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._changed = threading.Condition()
        self._scripts: dict[str, list[Turn]] = {_MAIN: []}
        self._replies = 0
        self._first_tokens = 0
        self.requests: list[Request] = []
        #: More headers for each response, such as those that carry usage limits.
        self.headers: dict[str, str] = {}
        #: An HTTP status and its JSON, to give in place of "done" when the script has ended.
        self.refusal: tuple[int, Body] | None = None
        #: The answer to each request that holds one of these texts. It uses no turn of the script.
        self.answers: dict[str, Say] = {}
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                refusal = None if model._scripts[_MAIN] else model.refusal
                answer = (json.dumps(refusal[1]) if refusal else model._answer(body)).encode()
                self.send_response(refusal[0] if refusal else 200)
                kind = "application/json" if refusal else "text/event-stream"
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(answer)))
                for name, value in model.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer)

            def log_message(self, format: str, *args: Any) -> None:
                """The harness's own errors are the useful ones."""

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def load(self, turns: Sequence[Turn], first_tokens: int = 0) -> None:
        """Start a new script. When it ends, the model says "done"."""
        with self._changed:
            self._scripts = {_MAIN: list(turns)}
            self._first_tokens = first_tokens
            self.requests = []

    def _answer(self, body: Body) -> str:
        wire = self._runner.WIRE
        reply: Reply = Say(getattr(self._runner, "SUMMARY_HEADING", "") + SUMMARY)
        tokens = 100
        with self._changed:
            if wire.is_turn(body):
                said = [m for m in wire.messages(body) if m.get("role") == "user"]
                prompts = "\n".join(_strings(said))
                who = next((key for key in self._scripts if key and key in prompts), _MAIN)
                self.requests.append(Request("\n".join(_strings(body)), who))
                reply = self._next(self.requests[-1])
                tokens, self._first_tokens = self._first_tokens or tokens, 0
            self._replies += 1
            return "".join(wire.stream(reply, self._replies, tokens))

    def _next(self, request: Request) -> Reply:
        for text, answer in self.answers.items():
            if text in request.text:
                return answer
        if request.subagent == _MAIN:
            # A headless run can end before its background subagent does, so the parent waits.
            self._changed.wait_for(lambda: len(self._scripts) == 1, _SUBAGENT_WAIT_SECONDS)
        script = self._scripts[request.subagent]
        if not script:
            if request.subagent != _MAIN:
                del self._scripts[request.subagent]
                self._changed.notify_all()
            return Say()
        turn = script.pop(0)
        if isinstance(turn, Call) and turn.takes:
            taken = ["", *re.findall(turn.takes, request.text)][-1]
            arguments = json.dumps(turn.arguments).replace("{taken}", json.dumps(taken)[1:-1])
            return Call(turn.name, json.loads(arguments), turn.namespace)
        if isinstance(turn, (Say, Call)):
            return turn
        if isinstance(turn, Subagent):
            self._scripts[turn.prompt] = list(turn.turns)
        elif isinstance(turn, Shell):
            given = re.findall(r"in place of the word builder: ('.*')", request.text)
            short = "builder" if command.ON_PATH in request.text else "false"
            turn = Shell(turn.command.replace("{builder}", given[-1] if given else short))
        first, *rest = self._runner.calls(turn)
        script[:0] = rest
        return first
