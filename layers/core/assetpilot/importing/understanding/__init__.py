"""An import's second step: which kind and source a table is of, and what each cell means. It needs no record."""
