"""Comparing an estimated graph with the true one."""

from andrey.metrics.comparison import score

__all__ = ["score"]
