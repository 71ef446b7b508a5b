"""Changes that a person makes to one record. The agent has no way to these."""
