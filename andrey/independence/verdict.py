"""The answer of a test whose rows are too few to show either dependence or independence."""

import math

from andrey.compiled import routine

# As a statistic, its degrees of freedom and ln p. Every comparison with that ln p is false.
NO_VERDICT = (math.nan, 0.0, math.nan)

_SPARE_ROWS = 8


@routine
def is_verdict(log_p: float) -> bool:
    return not math.isnan(log_p)


@routine
def are_too_few(rows: int, columns: int, table_rows: int) -> bool:
    """Whether gaps have left too few rows to test so many columns. A tiny table needs only half."""
    return rows < columns + 2 or (rows < columns + _SPARE_ROWS and 2 * rows < table_rows)
