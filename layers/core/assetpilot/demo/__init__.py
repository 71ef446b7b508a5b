"""The synthetic demo inventory."""
