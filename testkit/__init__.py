"""Stubs, servers and made-up data that the tests, the evals, the soak and the benchmarks share."""
