"""What the agent tells of its work as it goes: its words, its tool calls and its usage."""

from acp import schema

from orgos.adapters.agents import harness
from orgos.adapters.agents.acp import opencode
from orgos.adapters.agents.acp.calls import HARMLESS_KINDS, Call
from orgos.adapters.agents.acp.messages import Event, Instructions, emit
from orgos.adapters.agents.harness import Tokens
from orgos.core.runner import logs

_LOGGED_OUTPUT = 2000  # characters of what a tool gave back

ToolReport = schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate


class Transcript:
    def __init__(self, instructions: Instructions) -> None:
        self._instructions = instructions
        self._words: list[str] = []  # since its last tool call
        self._usage = Event(type="usage")
        self.calls: dict[str, Call] = {}
        self.answer = ""  # the last thing that it said

    def add(self, update: object) -> None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=words)):
                self._words.append(words)
            case schema.ToolCallStart() | schema.ToolCallProgress():
                self._add_tool_report(update)
            case schema.UsageUpdate():
                self._add_usage_update(update)

    def end_message(self) -> None:
        if words := "".join(self._words).strip():
            self.answer = words
            emit(Event(type="message", text=words))
        self._words.clear()

    def count_tokens(self, usage: schema.Usage) -> None:
        """`usage` is a total so far. Agents differ in whether their input includes what was cached."""
        cache_read = usage.cached_read_tokens or 0
        cache_write = usage.cached_write_tokens or 0
        output = usage.output_tokens or 0
        uncached = max(usage.total_tokens - cache_read - cache_write - output, 0)
        tokens = Tokens(input=uncached, cache_read=cache_read, cache_write=cache_write, output=output)
        self._usage["tokens"] = tokens if any(tokens) else None
        self._usage["itemised"] = usage.output_tokens is not None
        emit(self._usage)

    def mark_as_asking(self, asked: schema.ToolCallUpdate) -> Call:
        """Note that a call has asked for permission, and return that call."""
        call = self.calls.get(asked.tool_call_id)
        if call is None:
            call = Call(name=asked.name or asked.title or "", kind=asked.kind or "other")
            # Hermes asks under another id than the call's own.
            waiting = [other for other in self.calls.values() if _may_be_asking(other, call.kind)]
            if waiting:
                waiting[-1].has_asked = True
        call.has_asked = True
        return call

    def close(self) -> None:
        """An agent need not say that a call has ended, and one that is stopped cannot."""
        self.end_message()
        for call in self.calls.values():
            if not call.has_ended:
                self._report(call)

    def _add_tool_report(self, report: ToolReport) -> None:
        self.end_message()
        call = self.calls.setdefault(report.tool_call_id, Call(name=report.name or report.title or ""))
        if call.has_ended:
            return
        merge(call, report)
        call.status = report.status or call.status
        if call.has_ended:
            self._report(call)

    def _report(self, call: Call) -> None:
        tool = call.tool(self._instructions.servers)
        event = Event(type="tool", tool=tool, status=call.status, text=call.title)
        output = logs.redacted(call.output)  # first, or a secret could be cut in two
        event["output"] = output[-_LOGGED_OUTPUT:]
        if self._ran_without_asking(call, tool):
            event["type"] = "ungated"
        emit(event)

    def _ran_without_asking(self, call: Call, tool: str) -> bool:
        if call.has_asked or call.is_only_announced:
            return False
        # A command that fails has run, unless it was denied. Any other tool that fails is taken to have done nothing.
        is_denied = call.output.startswith(opencode.DENIED)
        if call.status == "failed" and (call.kind != "execute" or is_denied):
            return False
        is_harmless = call.kind in HARMLESS_KINDS or tool.startswith("mcp__orgos__")
        return not (is_harmless and self._instructions.limits.permits(tool))

    def _add_usage_update(self, update: schema.UsageUpdate) -> None:
        # An agent says 0 after a call that the provider refused.
        self._usage["context_fill"] = harness.context_fill(update.used or None, update.size)
        if update.cost and update.cost.currency.upper() == "USD":
            self._usage["cost_usd"] = update.cost.amount
        emit(self._usage)


def merge(call: Call, report: ToolReport) -> None:
    """A report has only what is new. The first kind stands, since Copilot asks about an edit's path as a `read`."""
    call.title = report.title or call.title
    if call.kind == "other":
        call.kind = report.kind or call.kind
    if isinstance(report.raw_input, dict):
        call.input.update(report.raw_input)
    for location in report.locations or ():
        call.files.setdefault(location.path, "")
    for content in report.content or ():
        if isinstance(content, schema.FileEditToolCallContent):
            call.files[content.path] = content.new_text
        elif isinstance(content, schema.ContentToolCallContent) and content.content.type == "text":
            call.output = content.content.text


def _may_be_asking(call: Call, kind: str) -> bool:
    return call.kind == kind and not (call.has_asked or call.has_ended)
