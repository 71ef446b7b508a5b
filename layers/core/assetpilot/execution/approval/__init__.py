"""Holds back a model's write until a person has approved it."""
