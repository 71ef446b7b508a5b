"""The MCP face: the same registry and executor, for a client with a model of its own."""
