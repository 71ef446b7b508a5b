"""Which record is meant. Tools, imports, scans and alerts all go by the order and the rules in this package."""
