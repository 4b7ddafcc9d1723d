"""A scripted model on loopback that speaks the wire formats of Claude Code, Codex, and the rest.

The real CLIs do everything but think: the model's part is a list of tool calls, then a closing text.
"""

import json
import re
import threading
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

OUTPUT_TOKENS = 50
# Left alone, Codex and OpenClaw stop waiting for a command after ten seconds, which a busy machine can take.
SHELLS = {
    "Bash": lambda line: {"command": line},
    "exec_command": lambda line: {"cmd": line, "yield_time_ms": 30_000},
    "exec": lambda line: {"command": line, "yieldMs": 120_000},
    "bash": lambda line: {"command": line, "description": "Runs a command"},
    "terminal": lambda line: {"command": line},
}
# Codex's own models call most tools from JavaScript, which they give to this one.
CODE = "functions.exec"


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any] | str  # text, for a tool that takes no JSON


class Refusal(NamedTuple):
    status: int
    body: dict[str, Any]
    headers: dict[str, str]


class Model(ThreadingHTTPServer):
    """Answers with each step of `script` in turn, then `answer`. A string is a shell command."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = "All done."
        self.input_tokens = 1000
        self.refusal: Refusal | None = None
        self.subagent_script: tuple[str | Call, ...] = ()  # for Codex's
        self.play()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def play(self, *script: str | Call) -> None:
        self.script = script
        self.requests: list[dict[str, Any]] = []
        # Calls are recognised by their ids, so those of a resumed conversation do not count.
        self.mark = "call" + uuid.uuid4().hex[:8]

    def heard(self) -> str:
        """Everything that the CLI has sent since `play`, tool results included."""
        return json.dumps(self.requests, ensure_ascii=False)

    def tools(self) -> set[str]:
        return offered(self.requests[-1])

    def next_call(self, request: dict[str, Any]) -> tuple[str, Call] | None:
        text, tools = json.dumps(request), offered(request)
        is_subagent = "x-openai-subagent" in request.get("client_metadata", {})
        script, letter = (self.subagent_script, "s") if is_subagent else (self.script, "n")
        for number, step in enumerate(script):
            if tools and (call_id := f"{self.mark}{letter}{number}x") not in text:
                return call_id, as_offered(step, tools)
        return None


def as_offered(step: str | Call, tools: set[str]) -> Call:
    """The call that takes this step, in the way that this CLI has its tools called."""
    if isinstance(step, str):
        shell = next((name for name in SHELLS if name in tools), "Bash")
        step = Call(shell, SHELLS[shell](step))
    if CODE not in tools or "." in step.tool:
        return step
    return code(f"text(await tools.{step.tool}({json.dumps(step.arguments)}))")


def code(javascript: str) -> Call:
    return Call(CODE, f'// @exec: {{"yield_time_ms": 120000}}\n{javascript}')


def offered(request: dict[str, Any]) -> set[str]:
    names = {tool.get("function", tool).get("name") or tool["type"] for tool in request.get("tools", [])}
    for item in request.get("input", []):  # where Codex lists them for its own models
        for group in item.get("tools", []):
            names |= {f"{group['name']}.{tool['name']}" for tool in group.get("tools", [])}
            names |= set(re.findall(r"declare const tools: \{ (\w+)\(", json.dumps(group)))
    return names


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        wire = WIRES.get(self.path.partition("?")[0])
        if wire is None:
            return self.send_error(404)
        self.server.requests.append(request)
        if refusal := self.server.refusal:
            headers = {"Content-Type": "application/json", **refusal.headers}
            return self.reply(refusal.status, headers, json.dumps(refusal.body))
        events = wire(self.server, request["model"], self.server.next_call(request))
        frames = [
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in events
        ]
        if wire is completions:
            frames.append("data: [DONE]\n\n")
        return self.reply(200, {"Content-Type": "text/event-stream"}, "".join(frames))

    def reply(self, status: int, headers: dict[str, str], body: str) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body.encode()))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


Step = tuple[str, Call] | None
Events = Iterator[dict[str, Any]]


def messages(model: Model, name: str, step: Step) -> Events:
    usage = {"input_tokens": model.input_tokens, "output_tokens": 1}
    message = {"id": "msg_" + uuid.uuid4().hex, "type": "message", "role": "assistant", "model": name}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    if step:
        block = {"type": "tool_use", "id": step[0], "name": step[1].tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1].arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": model.answer}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if step else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


def responses(model: Model, name: str, step: Step) -> Events:
    response = {"id": "resp_" + uuid.uuid4().hex}
    yield {"type": "response.created", "response": response}
    if step:
        namespace, _, tool = step[1].tool.rpartition(".")
        arguments = json.dumps(step[1].arguments)
        item = {"type": "function_call", "call_id": step[0], "name": tool, "arguments": arguments}
        if isinstance(step[1].arguments, str):
            item = {"type": "custom_tool_call", "call_id": step[0], "name": tool, "input": step[1].arguments}
        if namespace:
            item["namespace"] = namespace
    else:
        content = [{"type": "output_text", "text": model.answer}]
        item = {"type": "message", "role": "assistant", "id": "msg_" + uuid.uuid4().hex, "content": content}
    yield {"type": "response.output_item.done", "item": item}
    usage = {
        "input_tokens": model.input_tokens,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": model.input_tokens + OUTPUT_TOKENS,
    }
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def completions(model: Model, name: str, step: Step) -> Events:
    chunk = {"id": "chat_" + uuid.uuid4().hex, "object": "chat.completion.chunk", "model": name}
    if step:
        function = {"name": step[1].tool, "arguments": json.dumps(step[1].arguments)}
        delta = {"tool_calls": [{"index": 0, "id": step[0], "type": "function", "function": function}]}
    else:
        delta = {"content": model.answer}
    yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if step else "stop"}]}
    usage = {
        "prompt_tokens": model.input_tokens,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": model.input_tokens + OUTPUT_TOKENS,
    }
    yield {**chunk, "choices": [], "usage": usage}


WIRES = {"/v1/messages": messages, "/v1/responses": responses, "/v1/chat/completions": completions}
