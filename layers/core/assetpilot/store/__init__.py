"""PostgreSQL access: the only place with SQL."""
