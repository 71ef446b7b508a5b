"""The records as they stood, and the changes to their fields, both read from the audit trail."""
