"""A scripted model on loopback: it makes the given tool calls, one a turn, then says "done".

Each wire format is one function from (call, call id) to the events of a streamed reply, and one
from a request to the tool results in it. A call of None ends the conversation.
"""

import json
import socket
import threading
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def require_loopback_only():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("real agents run only in a network namespace with nothing but loopback")


def strings(value):
    """Yield every string in decoded JSON, and every key, since schemas name arguments by key."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from strings(item)


def _text(content):
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if "text" in part)


def _anthropic_reply(call, call_id, answer="done"):
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": answer}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "mock"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _anthropic_results(request):
    contents = [m["content"] for m in request["messages"] if isinstance(m["content"], list)]
    blocks = [block for content in contents for block in content]
    return [_text(block["content"]) for block in blocks if block["type"] == "tool_result"]


def _responses_reply(call, call_id, answer="done"):
    if call:
        namespace, _, name = call[0].rpartition(".")
        item = {"type": "function_call", "call_id": call_id, "name": name}
        item |= {"namespace": namespace or None, "arguments": json.dumps(call[1])}
    else:
        content = [{"type": "output_text", "text": answer}]
        item = {"type": "message", "role": "assistant", "content": content}
    return [
        {"type": "response.created", "response": {"id": call_id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": call_id}},
    ]


def _responses_results(request):
    return [_text(item["output"]) for item in request["input"] if "output" in item]


def _chat_reply(call, call_id):
    delta = {"role": "assistant", "content": "done"}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        tool_call = {"index": 0, "id": call_id, "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [tool_call]}
    chunk = {"id": call_id, "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    return [{**chunk, "choices": [{"index": 0, "delta": delta}]}, {**chunk, "choices": [end]}]


def _chat_results(request):
    return [_text(m["content"]) for m in request["messages"] if m["role"] == "tool"]


def _gemini_reply(call, call_id):
    part = {"text": "done"}
    if call:
        part = {"functionCall": {"id": call_id, "name": call[0], "args": call[1]}}
    content = {"role": "model", "parts": [part]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def _gemini_results(request):
    parts = [part for content in request["contents"] for part in content["parts"]]
    responses = [p["functionResponse"]["response"] for p in parts if "functionResponse" in p]
    return ["\n".join(strings(list(response.values()))) for response in responses]


@dataclass(frozen=True)
class Wire:
    reply: Callable
    results: Callable


ANTHROPIC = Wire(_anthropic_reply, _anthropic_results)
RESPONSES = Wire(_responses_reply, _responses_results)
CHAT = Wire(_chat_reply, _chat_results)
GEMINI = Wire(_gemini_reply, _gemini_results)


@dataclass
class Model:
    wire: Wire
    calls: list
    url: str = ""
    requests: list = field(default_factory=list)

    def answer(self, request):
        # Side requests, for a title say, offer no tools. Nothing after "done" is a turn either.
        turn = len(self.requests)
        if not request.get("tools") or turn > len(self.calls):
            return self.wire.reply(None, "side")
        self.requests.append(request)
        call = self.calls[turn] if turn < len(self.calls) else None
        return self.wire.reply(call, f"call_{turn}")

    def prompt(self):
        return "\n".join(strings(self.requests[0]))

    def results(self):
        # Each result as first shown, because agents may shorten old ones on later turns.
        return [self.wire.results(request)[-1] for request in self.requests[1:]]


@contextmanager
def serve(wire, calls):
    """Yield a Model that is listening at its `url`."""
    require_loopback_only()
    model = Model(wire, list(calls))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            events = model.answer(request)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield model
        finally:
            server.shutdown()
