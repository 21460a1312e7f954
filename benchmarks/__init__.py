"""Speed, as ratios from one run (`docs/performance.md`). Run: python -m benchmarks"""
