"""The tool contract, the registry, the executor and one module per tool."""
