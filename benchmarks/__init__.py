"""Measures perex and its peers. Each command takes a folder of data: `python -m benchmarks.NAME DATA`."""
