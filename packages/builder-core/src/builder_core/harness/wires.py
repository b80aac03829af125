"""The three model APIs that harnesses speak, cut down to what a script needs."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from builder_core.harness.contract import Wire as Wire
from builder_core.harness.runner import Reply, Say

Body = dict[str, Any]


def _event(kind: str, **fields: object) -> str:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


class Messages:
    """POST /v1/messages"""

    def messages(self, request: Body) -> list[Body]:
        return list(request.get("messages", []))

    def is_turn(self, request: Body) -> bool:
        return bool(request.get("tools"))

    def stream(self, reply: Reply, number: int, tokens: int) -> Iterator[str]:
        block: Body
        if isinstance(reply, Say):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}
        else:
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
        usage = {"input_tokens": tokens, "output_tokens": 1}
        reason = "end_turn" if isinstance(reply, Say) else "tool_use"
        yield _event("message_start", message={**message, "model": "scripted", "usage": usage})
        yield _event("content_block_start", index=0, content_block=block)
        yield _event("content_block_delta", index=0, delta=delta)
        yield _event("content_block_stop", index=0)
        yield _event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 10})
        yield _event("message_stop")


class Responses:
    """POST /v1/responses"""

    def messages(self, request: Body) -> list[Body]:
        return list(request.get("input", []))

    def is_turn(self, request: Body) -> bool:
        return bool(request.get("tools")) or any(m.get("tools") for m in self.messages(request))

    def stream(self, reply: Reply, number: int, tokens: int) -> Iterator[str]:
        item: Body
        if isinstance(reply, Say):
            item = {"type": "message", "role": "assistant", "id": f"msg_{number}"}
            item["content"] = [{"type": "output_text", "text": reply.text}]
        else:
            item = {"call_id": f"call_{number}", "name": reply.name, "namespace": reply.namespace}
            if isinstance(reply.arguments, str):
                item.update(type="custom_tool_call", input=reply.arguments)
            else:
                item.update(type="function_call", arguments=json.dumps(reply.arguments))
        usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
        yield _event("response.created", response={"id": f"resp_{number}"})
        yield _event("response.output_item.done", item=item)
        yield _event("response.completed", response={"id": f"resp_{number}", "usage": usage})


class Chat(Messages):
    """POST /v1/chat/completions"""

    def stream(self, reply: Reply, number: int, tokens: int) -> Iterator[str]:
        delta: Body = {"role": "assistant"}
        if isinstance(reply, Say):
            delta["content"] = reply.text
        else:
            function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
            call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
            delta["tool_calls"] = [call]
        last: Body = {
            "delta": {},
            "finish_reason": "stop" if isinstance(reply, Say) else "tool_calls",
        }
        usage = {"prompt_tokens": tokens, "completion_tokens": 10}
        yield f"data: {json.dumps({'choices': [{'index': 0, 'delta': delta}]})}\n\n"
        yield f"data: {json.dumps({'choices': [{'index': 0, **last}], 'usage': usage})}\n\n"
        yield "data: [DONE]\n\n"
