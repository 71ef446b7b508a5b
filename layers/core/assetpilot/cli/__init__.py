"""The terminal face: one module per command group."""
