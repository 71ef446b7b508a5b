"""Finds what an answer cites although the model was never given it. No model is involved."""
