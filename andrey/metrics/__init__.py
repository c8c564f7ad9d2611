"""Comparing an estimated graph with the true one."""

from andrey.metrics.adjustment import adjustment_distance
from andrey.metrics.comparison import score

__all__ = ["adjustment_distance", "score"]
