"""The answer of a test whose rows are too few to show either dependence or independence."""

import math

import numpy as np

from andrey.compiled import lean_kernel, routine
from andrey.statistics.bits import bit_count

# As a statistic, its degrees of freedom and ln p. Every comparison with that ln p is false.
NO_VERDICT = (math.nan, 0.0, math.nan)

_SPARE_ROWS = 8
MUCH_FEWER = 1 / 3  # a share of a pair's rows
# The chi-square that those rows must be expected to give the pair alone. Other variables explain
# part of any dependence, so this is well beyond the least that a test would see.
_TELLING = 50.0


@routine
def is_verdict(log_p: float) -> bool:
    return not math.isnan(log_p)


@routine
def are_too_few(rows: int, columns: int, table_rows: int) -> bool:
    """Whether gaps have left too few rows to test so many columns. A tiny table needs only half."""
    return rows < columns + 2 or (rows < columns + _SPARE_ROWS and 2 * rows < table_rows)


@lean_kernel
def kept_share(seen: np.ndarray, x: int, y: int, given: np.ndarray) -> float:
    """The share of the pair's rows that also have `given`. `seen` holds each one's rows as bits."""
    of_pair = kept = 0
    for word in range(seen.shape[1]):
        rows = seen[x, word] & seen[y, word]
        of_pair += bit_count(rows)
        for v in given:
            rows &= seen[v, word]
        kept += bit_count(rows)
    return kept / of_pair if of_pair else 1.0


@routine
def would_show(alone: tuple[float, float, float], share: float) -> bool:
    """Whether a dependence that was measured `alone` would still show in this share of the rows."""
    return (alone[0] - alone[1]) * share >= _TELLING
