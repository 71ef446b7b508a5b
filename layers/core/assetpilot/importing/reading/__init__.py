"""An import's first step: from a file's bytes, or a system's records, to tables of text."""
