-- The day of the month that a series keeps, where a short month has made this task fall earlier.
ALTER TABLE maintenance_tasks ADD COLUMN repeat_day smallint CHECK (repeat_day BETWEEN 29 AND 31);
