"""An import's third step: which stored record a row or a mention is about."""
