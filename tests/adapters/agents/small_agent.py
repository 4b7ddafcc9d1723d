"""The least that a `command` runner can be and still meet the whole contract: a loop around the model."""

import json
import os
import subprocess
import sys
import urllib.error
import urllib.request
import uuid
from pathlib import Path

session = os.environ.get("ORGOS_SESSION") or uuid.uuid4().hex
memory = Path.home() / f"{session}.json"
messages = [*(json.loads(memory.read_text()) if memory.exists() else []), sys.stdin.read()]
report = {"session": session, "model": "scripted", "input_tokens": 0, "output_tokens": 0}
while True:
    request = json.dumps({"model": "scripted", "messages": messages, "tools": [{"name": "Bash"}]})
    try:
        stream = (
            urllib.request.urlopen(f"{sys.argv[1]}/v1/chat/completions", request.encode()).read().decode()
        )
    except urllib.error.HTTPError as refusal:
        sys.exit(json.load(refusal)["error"]["message"])
    first, _, last = (json.loads(frame.removeprefix("data: ")) for frame in stream.split("\n\n")[:3])
    report["input_tokens"] += last["usage"]["prompt_tokens"]
    report["output_tokens"] += last["usage"]["completion_tokens"]
    report["context_fill"] = last["usage"]["prompt_tokens"] / 200_000
    Path(os.environ["ORGOS_USAGE"]).write_text(json.dumps(report))
    messages.append(said := first["choices"][0]["delta"])
    if "content" in said:
        break
    line = json.loads(said["tool_calls"][0]["function"]["arguments"])["command"]
    messages.append(subprocess.run(line, shell=True, capture_output=True, text=True, check=False).stdout)
memory.write_text(json.dumps(messages))
print(said["content"])
