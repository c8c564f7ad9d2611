"""Numbers, names and tables for people to read."""

import math
import re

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


def escape(text: str) -> str:
    """A user's text, so that it renders as written and cannot end a cell or open a tag."""
    text = " ".join(text.split())
    # An underscore inside a word is never emphasis, and names are full of them.
    return re.sub(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def table(title: str, headings: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [headings, ["---"] * len(headings), *rows]]
    return "\n".join([title, "", *lines]) if rows else ""
