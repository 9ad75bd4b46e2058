"""Firth beside its peers, in one run on the same threads. See docs/performance.md."""
