"""Runs: their steps, the in-process driver and replays."""
