"""Recorded runs: their files, how they are made and how they are played."""
