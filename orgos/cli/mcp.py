"""`orgos mcp`."""

from orgos.cli import extras
from orgos.cli.base import Call, command


@command()
def mcp(call: Call) -> None:
    """Serve one role's tools to an agent, over MCP on stdio.

    The agent's program starts this command. The tools follow the rules of the command line, and none acts as
    the founder.

    Example:
      claude mcp add orgos -- orgos mcp --as cto --root ~/acme
    """
    extras.require("mcp", "the MCP server")
    from orgos.mcp import server

    server.build(call.company, call.identity).run()
