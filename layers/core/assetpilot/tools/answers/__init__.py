"""The pieces of an answer that several tools give."""
