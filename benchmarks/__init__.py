"""Each module measures something beside its peer: `python -m benchmarks.NAME`."""
