"""AssetPilot: an AI operations agent for IT asset inventories."""

__version__ = "0.3.0"
