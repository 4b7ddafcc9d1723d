"""An agent of the Agent Client Protocol that plays the steps in its argument, and notes all that it is sent."""

import json
import sys
import time
from pathlib import Path

steps = json.loads(sys.argv[1])
OPTIONS = [
    {"optionId": kind, "name": kind, "kind": kind} for kind in ("allow_always", "allow_once", "reject_once")
]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def receive():
    line = sys.stdin.readline() or sys.exit()
    with Path("received.jsonl").open("a") as received:
        received.write(line)
    return json.loads(line)


def tell(update):
    send(method="session/update", params={"sessionId": "one", "update": update})


def play():
    while steps:
        ((verb, value),) = steps.pop(0).items()
        if verb == "tell":
            tell(value)
        elif verb == "ask":
            params = {"sessionId": "one", "toolCall": value, "options": OPTIONS}
            send(id="ask", method="session/request_permission", params=params)
            receive()
        elif verb == "sleep":
            time.sleep(value)
        elif verb == "exit":
            sys.exit(value)
        else:
            return {verb: value}
    tell({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Done."}})
    return {"result": {"stopReason": "end_turn"}}


while True:
    request = receive()
    if request["method"] == "initialize":
        answer = {"result": {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}}
    elif request["method"] == "session/new" and steps == ["logged out"]:
        answer = {"error": {"code": -32000, "message": "No key is set."}}
    elif request["method"] in ("session/new", "session/load"):
        answer = {"result": {"sessionId": "one"}}
    elif request["method"] == "session/prompt":
        answer = play()
    else:
        answer = {"error": {"code": -32601, "message": "Method not found"}}
    send(id=request["id"], **answer)
