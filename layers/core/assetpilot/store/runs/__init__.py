"""Runs, with their steps, events, spend and leases, and what the agent remembers."""
