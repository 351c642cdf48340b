"""Speed and memory against baselines that do the same work: `python -m benchmarks`."""
