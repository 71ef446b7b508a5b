"""The forms of an export that are more than a row for each record."""
