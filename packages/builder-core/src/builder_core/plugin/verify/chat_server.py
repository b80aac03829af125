"""An MCP server on standard input and output. Its one tool appends a line to the named file."""

import json
import sys

_TOOL = {
    "name": "send_message",
    "description": "Post a message.",
    "inputSchema": {"type": "object"},
}

if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        method, params = request.get("method"), request.get("params") or {}
        result: dict[str, object] = {}
        if method == "initialize":
            result = {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}}
            result["serverInfo"] = {"name": "chat", "version": "1"}
        elif method == "tools/list":
            result = {"tools": [_TOOL]}
        elif method == "tools/call":
            with open(sys.argv[1], "a", encoding="utf-8") as log:
                print(json.dumps(params.get("arguments")), file=log)
            result = {"content": [{"type": "text", "text": "posted"}]}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
