"""Erasing a person or a field from every table, the audit trail too."""
