"""The face for assistants: an MCP server."""
