"""The MCP server: the commands that a role uses, as tools."""
