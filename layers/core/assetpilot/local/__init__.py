"""What runs on a laptop: the embedded PostgreSQL and the server."""
