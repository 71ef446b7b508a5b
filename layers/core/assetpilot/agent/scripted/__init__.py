"""A stand-in for a model: fixed scripts that call the real tools and fill in templates."""
