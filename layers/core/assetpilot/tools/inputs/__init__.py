"""The inputs that several tools take, with their checks."""
