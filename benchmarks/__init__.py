"""Measurements on the public data. `python -m benchmarks --help` lists them."""
