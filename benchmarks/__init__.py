"""hexterra beside its peers: `make bench`, or `python -m benchmarks [GROUP ...]`."""
