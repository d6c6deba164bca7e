"""What the web app and the MCP server share."""
