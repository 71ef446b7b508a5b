"""An installation's parts, put together, and the worker that does its jobs."""
