"""The program that a run of `kind: acp` starts. It starts the agent, gives it one turn, and prints events."""

import asyncio
import json
import signal
import sys
from asyncio.subprocess import Process
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

from acp import RequestError
from pydantic import ValidationError

from orgos.adapters.agents import harness
from orgos.adapters.agents.acp import messages, opencode
from orgos.adapters.agents.acp.messages import CANNOT_START, Event, Instructions, emit
from orgos.adapters.agents.acp.session import Session
from orgos.files import text
from orgos.files.errors import OrgosError

_LONGEST_MESSAGE = 64 * text.MIB  # one may hold a whole file
_EXIT_SECONDS = 2
_ERROR_LENGTH = 1000


async def take_turn(instructions: Instructions, prompt: str) -> Event:
    """The `result` event."""
    try:
        agent = await _start(instructions)
    except OrgosError as error:
        return Event(type="result", error=str(error))
    assert agent.stdin and agent.stdout
    session = Session(instructions, to_agent=agent.stdin, from_agent=agent.stdout)
    work = asyncio.create_task(_work(session, prompt))
    # The supervisor sends the agent the same signal, so it needs no word from here.
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, work.cancel)
    failure = await work
    with suppress(ConnectionError):
        await session.close()
    await _end(agent)
    return Event(type="result", text=session.transcript.answer, error=failure)


async def _start(instructions: Instructions) -> Process:
    env = None
    if instructions.opencode_mark:
        env = opencode.environment(instructions.limits, Path(instructions.opencode_mark))
    try:
        return await asyncio.create_subprocess_exec(
            *instructions.agent, stdin=PIPE, stdout=PIPE, env=env, limit=_LONGEST_MESSAGE
        )
    except OSError as error:
        program = instructions.agent[0]
        raise OrgosError(f"{CANNOT_START} {program}: {error.strerror}. Check its name, and PATH.") from None


async def _work(session: Session, prompt: str) -> str | None:
    """What went wrong, if anything did."""
    try:
        await session.open()
        if prompt:
            await session.work(prompt)
    except RequestError as error:
        return _describe(error)
    except OrgosError as error:
        return str(error)
    except ValidationError as error:
        return f"the agent's answer breaks the protocol: {text.one_line(str(error), _ERROR_LENGTH)}"
    except (ConnectionError, asyncio.CancelledError):
        return f"the agent {harness.NO_RESULT}"
    return None


def _describe(error: RequestError) -> str:
    """The provider's own words may be in the message or beside it."""
    words = str(error)
    if error.code == RequestError.auth_required().code and "authentication required" not in words.casefold():
        words = f"Authentication required: {words}"
    if error.data:
        words += f" {json.dumps(error.data, ensure_ascii=False)}"
    return text.one_line(words, _ERROR_LENGTH)


async def _end(agent: Process) -> None:
    """The end of its input asks it to save its conversation and exit."""
    assert agent.stdin
    agent.stdin.close()
    for end_harder in (agent.terminate, agent.kill):
        with suppress(TimeoutError):
            await asyncio.wait_for(agent.wait(), _EXIT_SECONDS)
            return
        with suppress(ProcessLookupError):
            end_harder()


def main() -> int:
    result = asyncio.run(take_turn(messages.load(sys.argv[1]), prompt=sys.stdin.read()))
    emit(result)
    return 1 if result["error"] else 0


if __name__ == "__main__":
    sys.exit(main())
