-- PostgreSQL supposes 200 values in a column that is all blank, and then groups a large fleet in a slower way.
ALTER TABLE assets ALTER currency SET (n_distinct = 3);
