"""An import's fourth step: the changes that a table calls for."""
