"""Tells what an import's plans came to."""
