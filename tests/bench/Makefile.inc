## Benchmarks.
