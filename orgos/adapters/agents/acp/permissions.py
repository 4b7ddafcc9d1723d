"""Answering an agent that asks whether it may call a tool: by the role's `tools`, and then by the gate."""

import asyncio
import json
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE

from acp import schema

from orgos.adapters.agents import limits
from orgos.adapters.agents.acp.calls import Call, HookInput
from orgos.adapters.agents.acp.messages import Event, Instructions, emit
from orgos.adapters.agents.acp.transcript import Transcript, merge
from orgos.files import text

_INPUT_SECONDS = 3
_POLL_SECONDS = 0.01
_TITLE_LENGTH = 200


class Permissions:
    def __init__(self, instructions: Instructions, transcript: Transcript) -> None:
        self._instructions = instructions
        self._transcript = transcript
        self._untold_objections: list[str] = []

    async def answer(self, request: schema.RequestPermissionRequest) -> schema.RequestPermissionResponse:
        call = self._transcript.mark_as_asking(request.tool_call)
        if request.tool_call.tool_call_id in self._transcript.calls:
            await _wait_for_input(call)
        merge(call, request.tool_call)
        tool = call.tool(self._instructions.servers)
        objection = await self._objection(call, tool)
        if objection:
            emit(Event(type="refused", tool=tool, text=call.title, objection=objection))
            self._untold_objections.append(f"{text.one_line(call.title, _TITLE_LENGTH)}\n{objection}")
        # Never "always", after which the agent would stop asking.
        return _choose(request.options, "reject_once" if objection else "allow_once")

    def take_objections(self) -> list[str]:
        """Those that the agent has not heard yet: the protocol's refusal has no room for a reason."""
        untold = list(dict.fromkeys(self._untold_objections))
        self._untold_objections.clear()
        return untold

    async def _objection(self, call: Call, tool: str) -> str | None:
        if not self._instructions.limits.permits(tool):
            return limits.refusal(tool)
        hook_inputs = call.hook_inputs(tool, cwd=str(Path.cwd()))
        if not hook_inputs:
            warning = f"the agent asked to use {tool} without saying for what, which the gate had to refuse"
            emit(Event(type="warning", text=warning))
            return "Blocked: the gate was not told which command or file this is."
        for hook_input in hook_inputs:
            # An agent may ask twice about one call, and the founder's approval is good only once.
            if hook_input in call.passed:
                continue
            if objection := await _ask_gate(self._instructions.gate, hook_input):
                return objection
            call.passed.append(hook_input)
        return None


async def _wait_for_input(call: Call) -> None:
    """OpenCode may ask a moment before it gives a call's arguments, such as the folder that a command runs in."""
    deadline = time.monotonic() + _INPUT_SECONDS
    while call.is_only_announced and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)


async def _ask_gate(gate: tuple[str, ...], hook_input: HookInput) -> str | None:
    """Its objection, if it has one. The hook keeps its own time limit."""
    hook = await asyncio.create_subprocess_exec(*gate, stdin=PIPE, stdout=DEVNULL, stderr=PIPE)
    _, complaint = await hook.communicate(json.dumps(hook_input).encode())
    if hook.returncode == 0:
        return None
    return complaint.decode(errors="replace").strip() or "Blocked by orgos."


def _choose(options: list[schema.PermissionOption], kind: str) -> schema.RequestPermissionResponse:
    for option in options:
        if option.kind == kind:
            chosen = schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
            return schema.RequestPermissionResponse(outcome=chosen)
    emit(Event(type="warning", text=f"the agent did not offer '{kind}' for a call, which was cancelled"))
    return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
