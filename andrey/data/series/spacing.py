"""From times to whole steps, or to the reason why the times have none."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from andrey.data.series.dates import DAY, MONTH, Reading
from andrey.errors import InputError

_SLACK = 0.12  # of a step. Months differ by 8%, and loggers are a little late
_SLACK_PER_STEP = 0.005
_LEAST_SHARE_UNBROKEN = 0.5
_LENGTHS = {
    "second": 1.0,
    "minute": 60.0,
    "hour": 3600.0,
    "day": DAY,
    "week": 7 * DAY,
    "month": MONTH,
    "quarter": 3 * MONTH,
    "year": 12 * MONTH,
}
WORKING_DAY = "working day"


class Spacing(NamedTuple):
    steps: np.ndarray  # from 0
    step: str  # its length, in words


def spacing_of(
    name: str, readings: list[Reading], units: np.ndarray, describe: Callable[[int], str]
) -> Spacing:
    """Of two readings, the one that is regular. `describe` gives a row's time, as written."""
    found, faults = [], []
    for reading in readings:
        try:
            found.append(_spacing(name, reading, units, describe))
        except InputError as fault:
            faults.append(fault)
    if not found:
        raise faults[0]
    found.sort(key=lambda spacing: spacing.steps.max())
    best, other = found[0], found[-1]
    # Read the wrong way round, dates leave most of their calendar empty.
    if (best.steps == other.steps).all() or other.steps.max() > 2 * best.steps.max():
        return best
    raise InputError(
        f"time: the dates in {name!r} are ambiguous: {describe(0)} may have the day first or the "
        "month first. Write them as 2024-01-31."
    )


def _spacing(
    name: str, reading: Reading, units: np.ndarray, describe: Callable[[int], str]
) -> Spacing:
    times, working_days = reading.times, _working_days(reading)
    if working_days is not None:
        times = working_days
    order = np.lexsort((times, units))
    is_within = np.diff(units[order]) == 0
    before, after = order[:-1][is_within], order[1:][is_within]
    gaps = times[after] - times[before]
    if not len(gaps):
        raise InputError(f"Too few steps: no unit has two times in {name!r}.")
    if not gaps.all():
        raise RepeatedTime(int(before[gaps.argmin()]), int(after[gaps.argmin()]))

    usual = np.quantile(gaps, _LEAST_SHARE_UNBROKEN, method="lower")
    length = gaps[np.abs(gaps / usual - 1) <= _SLACK].mean()
    counts = np.rint(gaps / length)
    is_off = (counts < 1) | (np.abs(gaps / length - counts) > _SLACK + _SLACK_PER_STEP * counts)
    step = WORKING_DAY if working_days is not None else _in_words(length, reading.is_dates)
    if is_off.any():
        at = int(is_off.argmax())
        raise InputError(
            f"time: the spacing of {name!r} is irregular. The usual step is {step_text(step)}, but "
            f"{describe(before[at])} is followed by {describe(after[at])}. A lag needs even steps, "
            "of which up to half may be skipped: average the rows over equal periods first."
        )
    # Within a unit the steps are added up, so that small errors in their length do not.
    moves = np.zeros(len(order))
    moves[1:][is_within] = counts
    reached, is_first = moves.cumsum(), np.append(True, ~is_within)
    starts = np.rint((times[order][is_first] - times.min()) / length) - reached[is_first]
    steps = np.empty(len(order), int)
    steps[order] = reached + starts[is_first.cumsum() - 1]
    return Spacing(steps, step)


class RepeatedTime(InputError):
    """Its arguments are the two rows. Whoever knows the units puts it into words."""


def step_text(step: str) -> str:
    return step if step[:1].isdigit() else f"one {step}"


def _working_days(reading: Reading) -> np.ndarray | None:
    """Friday is followed by Monday, if the dates are daily and none falls on a weekend."""
    if not reading.is_dates:
        return None
    distinct = np.unique(reading.times)
    if len(distinct) < 6 or abs(np.median(np.diff(distinct)) / DAY - 1) > _SLACK:
        return None
    # Local midnight east of Greenwich is the evening before.
    for shift in (0.0, DAY / 2):
        days = ((reading.times + shift) // DAY).astype("datetime64[D]")
        if np.is_busday(days).all():
            return np.busday_count(days.min(), days).astype(float)
    return None


def _in_words(length: float, is_dates: bool) -> str:
    for word, seconds in reversed(_LENGTHS.items() if is_dates else ()):
        count = round(length / seconds)
        if count and abs(length / seconds - count) < 0.02:
            return word if count == 1 else f"{count} {word}s"
    if not is_dates:
        return f"{length:.4g}"
    word = next((word for word in ("day", "hour", "minute") if length > _LENGTHS[word]), "second")
    return f"{length / _LENGTHS[word]:.4g} {word}s"
