"""The formats of an export that need a library."""
