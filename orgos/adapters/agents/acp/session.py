"""One session with an agent: open it, choose the model, and prompt it until its work is done."""

import asyncio
import os
import shutil
from asyncio import StreamReader, StreamWriter
from pathlib import Path

from acp import PROTOCOL_VERSION, RequestError, schema
from acp.connection import Connection
from pydantic import BaseModel

from orgos.adapters.agents.acp import opencode
from orgos.adapters.agents.acp.messages import Event, Instructions, emit
from orgos.adapters.agents.acp.permissions import Permissions
from orgos.adapters.agents.acp.transcript import Transcript
from orgos.adapters.agents.harness import Server
from orgos.files.errors import OrgosError, unknown

_GREETING_SECONDS = 120
_MAX_PROMPTS = 10  # in one turn, for an agent that keeps trying what is refused
_GO_ON = (
    "It was orgos, and no person, that refused these tool calls:\n\n{objections}\n\n"
    "Go on with the rest of your work, and end by giving your whole result."
)
_STOP_REASONS = {
    "max_tokens": "the model reached its limit of output tokens",
    "max_turn_requests": "the agent reached its limit of steps",
    "refusal": "the model refused to go on",
    "cancelled": "the agent cancelled its turn",
}
_ServerEntry = schema.McpServerStdio | schema.HttpMcpServer
_Opened = schema.NewSessionResponse | schema.LoadSessionResponse


class _PromptResponse(schema.PromptResponse):
    """Agents in use still answer with the `usage` that the package has since moved elsewhere."""

    usage: schema.Usage | None = None


class Session:
    """It uses the package's plain connection, since the typed one drops `usage` and has no `session/set_model`."""

    def __init__(self, instructions: Instructions, to_agent: StreamWriter, from_agent: StreamReader) -> None:
        self._instructions = instructions
        self._connection = Connection(self._handle, to_agent, from_agent)
        self._id = instructions.session or ""
        self._is_working = False  # until then, what the agent tells is the replay of an earlier turn
        self.transcript = Transcript(instructions)
        self._permissions = Permissions(instructions, self.transcript)

    async def open(self) -> None:
        capabilities = await self._greet()
        servers = self._servers(capabilities)
        opened: _Opened
        if self._id:
            opened = await self._load(capabilities, servers)
        else:
            request = schema.NewSessionRequest(cwd=str(Path.cwd()), mcp_servers=[*servers])
            opened = schema.NewSessionResponse.model_validate(await self._send("session/new", request))
            self._id = opened.session_id
        if self._instructions.opencode_mark:
            opencode.require_plugin(Path(self._instructions.opencode_mark))
        model = await self._choose_model(opened)
        emit(Event(type="session", session=self._id, model=model))

    async def work(self, prompt: str) -> None:
        """Some agents end their turn at a refusal, and none learns its reason, so it is told and goes on."""
        self._is_working = True
        for _ in range(_MAX_PROMPTS):
            stop_reason = await self._prompt(prompt)
            objections = self._permissions.take_objections()
            if objections and stop_reason in ("end_turn", "cancelled"):
                prompt = _GO_ON.format(objections="\n\n".join(objections))
            elif stop_reason == "end_turn":
                return
            else:
                raise OrgosError(_STOP_REASONS[stop_reason])
        raise OrgosError(f"it was told {_MAX_PROMPTS} times that a tool call was refused, and did not finish")

    async def close(self) -> None:
        self.transcript.close()
        await self._connection.close()

    async def _greet(self) -> schema.AgentCapabilities:
        request = schema.InitializeRequest(protocol_version=PROTOCOL_VERSION)
        try:
            answer = await asyncio.wait_for(self._send("initialize", request), _GREETING_SECONDS)
        except TimeoutError:
            raise OrgosError(
                "the agent does not answer. Its 'command' must start it for the Agent Client Protocol, "
                "as [opencode, acp] does."
            ) from None
        greeting = schema.InitializeResponse.model_validate(answer)
        if greeting.protocol_version != PROTOCOL_VERSION:
            versions = f"version {greeting.protocol_version} of the protocol, and orgos {PROTOCOL_VERSION}"
            raise OrgosError(f"the agent speaks {versions}.")
        return greeting.agent_capabilities or schema.AgentCapabilities()

    def _servers(self, capabilities: schema.AgentCapabilities) -> list[_ServerEntry]:
        takes_http = capabilities.mcp_capabilities and capabilities.mcp_capabilities.http
        entries: list[_ServerEntry] = []
        for name, server in self._instructions.servers.items():
            if not server.url:
                entries.append(_local_server(name, server))
            elif takes_http:
                entries.append(_remote_server(name, server.url, server.token_env))
            else:
                warning = f"the MCP server '{name}' was not attached (this agent takes none with a 'url')"
                emit(Event(type="warning", text=warning))
        return entries

    async def _load(self, capabilities: schema.AgentCapabilities, servers: list[_ServerEntry]) -> _Opened:
        """Its errors say "no conversation found", as Claude Code's do, at which the run begins a new one."""
        if not capabilities.load_session:
            raise OrgosError("no conversation found, since this agent keeps none. Take out 'resume'.")
        request = schema.LoadSessionRequest(session_id=self._id, cwd=str(Path.cwd()), mcp_servers=[*servers])
        try:
            return schema.LoadSessionResponse.model_validate(await self._send("session/load", request) or {})
        except RequestError as error:
            if error.code == RequestError.auth_required().code:
                raise
            raise OrgosError(f"no conversation found ({error})") from None

    async def _choose_model(self, opened: _Opened) -> str | None:
        """The model that it will use, where that is known. It never goes on with another than was asked for."""
        wanted = self._instructions.model
        option = _model_option(opened)
        if not wanted:
            return option.current_value if option else None
        try:
            if option:
                choice = schema.SetSessionConfigOptionSelectRequest(
                    session_id=self._id, config_id=option.id, value=wanted
                )
                await self._send("session/set_config_option", choice)
            else:  # the protocol's earlier way
                older_choice = {"sessionId": self._id, "modelId": wanted}
                await self._connection.send_request("session/set_model", older_choice)
        except RequestError as error:
            if option and wanted not in _values(option):
                raise OrgosError(unknown("model", wanted, _values(option))) from None
            remedy = "Take out 'model', and choose it in the agent's own settings."
            raise OrgosError(f"the agent did not take the model '{wanted}' ({error}). {remedy}") from None
        return wanted

    async def _prompt(self, words: str) -> str:
        """Why the agent stopped."""
        request = schema.PromptRequest(
            session_id=self._id, prompt=[schema.TextContentBlock(type="text", text=words)]
        )
        response = _PromptResponse.model_validate(await self._send("session/prompt", request))
        self.transcript.end_message()
        if response.usage:
            self.transcript.count_tokens(response.usage)
        return response.stop_reason

    async def _send(self, method: str, request: BaseModel) -> object:
        return await self._connection.send_request(method, _as_json(request))

    async def _handle(self, method: str, params: object, is_notification: bool) -> object:  # noqa: FBT001
        if method == "session/request_permission":
            request = schema.RequestPermissionRequest.model_validate(params)
            return _as_json(await self._permissions.answer(request))
        if not is_notification:
            raise RequestError.method_not_found(method)  # the agent was offered no files or terminal of ours
        if method == "session/update" and self._is_working:
            self.transcript.add(schema.SessionNotification.model_validate(params).update)
        return None


def _local_server(name: str, server: Server) -> _ServerEntry:
    program, *arguments = server.command
    passed = [variable for variable in server.env if variable in os.environ]
    return schema.McpServerStdio(
        name=name,
        command=shutil.which(program) or program,  # the protocol wants a full path
        args=arguments,
        env=[schema.EnvVariable(name=variable, value=os.environ[variable]) for variable in passed],
    )


def _remote_server(name: str, url: str, token_env: str | None) -> _ServerEntry:
    headers = []
    if token := os.environ.get(token_env or ""):
        headers.append(schema.HttpHeader(name="Authorization", value=f"Bearer {token}"))
    return schema.HttpMcpServer(type="http", name=name, url=url, headers=headers)


def _model_option(opened: _Opened) -> schema.SessionConfigOptionSelect | None:
    for option in opened.config_options or ():
        if isinstance(option, schema.SessionConfigOptionSelect) and option.category == "model":
            return option
    return None


def _values(option: schema.SessionConfigOptionSelect) -> list[str]:
    values = []
    for entry in option.options:
        choices = entry.options if isinstance(entry, schema.SessionConfigSelectGroup) else [entry]
        values += [choice.value for choice in choices]
    return values


def _as_json(message: BaseModel) -> object:
    return message.model_dump(mode="json", by_alias=True, exclude_none=True)
