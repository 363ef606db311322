"""A model on loopback that makes the tool calls it is given, in the four vendors' protocols."""

import json
import threading
import uuid
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    tool: str
    arguments: dict | str  # text for one of Codex's free-form tools
    namespace: str | None = None


class Always(NamedTuple):
    """A function that answers all the remaining requests."""

    reply: Callable[[str], Call | str]


def new_id():
    return f"call_{uuid.uuid4().hex[:12]}"


def anthropic_events(reply):
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": new_id(), "type": "message", "role": "assistant", "content": []}
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": new_id(), "name": reply.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    stop = "tool_use" if isinstance(reply, Call) else "end_turn"
    return [
        {"type": "message_start", "message": message | {"model": "scripted", "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses_events(reply):
    if not isinstance(reply, Call):
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(reply.arguments, str):
        item = {"type": "custom_tool_call", "input": reply.arguments}
    else:
        item = {"type": "function_call", "arguments": json.dumps(reply.arguments)}
    if isinstance(reply, Call):
        item |= {"call_id": new_id(), "name": reply.tool, "namespace": reply.namespace}
    response = {"id": new_id()}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def gemini_events(reply):
    if isinstance(reply, Call):
        part = {"functionCall": {"name": reply.tool, "args": reply.arguments}}
    else:
        part = {"text": reply}
    content = {"role": "model", "parts": [part]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def chat_events(reply):
    if isinstance(reply, Call):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": new_id(), "type": "function", "function": function}
        delta, stop = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, stop = {"content": reply}, "stop"
    chunk = {"id": new_id(), "object": "chat.completion.chunk", "model": "scripted"}
    return [
        chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": stop}]},
        "[DONE]",
    ]


PROTOCOLS = {
    "/messages": anthropic_events,
    "/responses": responses_events,
    ":streamGenerateContent": gemini_events,
    "/chat/completions": chat_events,
}


def strings(value):
    """All the text in a request."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(strings, value))
    return value if isinstance(value, str) else ""


def offers_tools(request):
    """Codex's code mode has them among the input."""
    return request.get("tools") or any("tools" in item for item in request.get("input", ()))


def as_event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        protocol = next((p for end, p in PROTOCOLS.items() if path.endswith(end)), None)
        if not protocol:
            self.send_error(404)
            return
        body = "".join(map(as_event, protocol(self.server.reply_to(request)))).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    """Gives the replies in turn, and then says "Done.". `requests` keeps what it was sent.

    A reply is a call, a text, an `Always`, or a function that makes one from the request's text.
    """

    def __init__(self, replies):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = list(replies)
        self.last_reply = "Done."
        self.requests = []

    def reply_to(self, request):
        if not offers_tools(request):  # an agent asks for a title or a summary
            return "A summary."
        self.requests.append(request)
        reply = self.replies.pop(0) if self.replies else self.last_reply
        if isinstance(reply, Always):
            reply = self.last_reply = reply.reply
        return reply(strings(request)) if callable(reply) else reply

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)
