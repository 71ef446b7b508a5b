"""Incidents, and the alerts and deploys that bear on them."""
