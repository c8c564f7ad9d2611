"""Numbers for people to read."""

import math

NOTHING = "-"


def three_figures(value: float) -> str:
    """At least three significant figures, never an exponent: 0.00123, 12.3, 1,234."""
    rounded = float(f"{value:.3g}")
    decimals = 2 - math.floor(math.log10(abs(rounded))) if rounded else 0
    return f"{value:,.{max(0, decimals)}f}"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{three_figures(seconds * 1000)} ms"
    return f"{three_figures(seconds)} s"


def count(value: float) -> str:
    """A count, or a median of counts, which may end in a half."""
    return f"{value:,.2f}".rstrip("0").rstrip(".")
