"""The audit trail, and what is worked out from it: history, proposals and undo."""
