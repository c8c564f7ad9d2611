"""What the timing scripts share: their options, and a stopwatch that leaves compiling out."""

import argparse
import re
import time
from collections.abc import Callable, Iterable

from numba.core import event

_MOST_REPEATS = 5


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", default="", metavar="PATTERN", help="The rows whose names match.")
    parser.add_argument("--record", action="store_true", help="Keep the figures in records/.")
    return parser


def matching(pattern: str, names: Iterable[str]) -> list[str]:
    if not (found := [name for name in names if re.search(pattern, name, re.IGNORECASE)]):
        raise SystemExit(f"No row matches {pattern!r}.")
    return found


def fastest(work: Callable[[], object], budget: float) -> float:
    """The seconds of the fastest call, which is repeated until the budget of seconds is spent."""
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < _MOST_REPEATS):
        with event.install_recorder("numba:compile") as compilations:
            start = time.perf_counter()
            work()
            seconds = time.perf_counter() - start
        if not compilations.buffer:
            times.append(seconds)
    return min(times)
