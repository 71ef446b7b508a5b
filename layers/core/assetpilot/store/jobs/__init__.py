"""The queue, and what each type of job stores beside it."""
