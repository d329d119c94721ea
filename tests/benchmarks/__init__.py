"""Side-by-side timings, each run as `python -m tests.benchmarks.NAME`. pytest runs none of them."""
