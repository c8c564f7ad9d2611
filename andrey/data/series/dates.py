"""A column of times, as people write them, on one scale."""

import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from andrey.errors import InputError

DAY = 86_400.0
MONTH = 365.25 * DAY / 12

_QUARTER = re.compile(r"(?P<year>\d{4})[-: /]?q(?P<part>[1-4])", re.IGNORECASE)
_QUARTER_FIRST = re.compile(r"q(?P<part>[1-4])[-: /]?(?P<year>\d{4})", re.IGNORECASE)
_MONTH = re.compile(r"(?P<year>\d{4})[- ]?m(?P<part>0?[1-9]|1[0-2])", re.IGNORECASE)
_WEEK = re.compile(r"(\d{4})-?W(\d\d?)", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)(.*)")
_NUMBERED = re.compile(r"(\D*?)(\d+)")
_MONTH_AND_SHORT_YEAR = re.compile(r"[a-z]{3}-\d\d", re.IGNORECASE)
_SPAN_OF_DAYS = re.compile(r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d")  # a week, as pandas prints it


class Reading(NamedTuple):
    times: np.ndarray
    is_dates: bool  # the times are seconds since 1970


def readings_of_numbers(values: np.ndarray) -> list[Reading]:
    """Such as 20240131 and 202401 are dates. Any others count time as they are."""
    if (values % 1 == 0).all():
        if 1000_01_01 <= values.min() and values.max() <= 2999_12_31:
            distinct, places = np.unique(values, return_inverse=True)
            seconds = _seconds([f"{value:.0f}" for value in distinct], "%Y%m%d")
            if not np.isnan(seconds).any():
                return [Reading(seconds[places], True)]
        year, month = np.divmod(values, 100)
        if 1000 <= year.min() and year.max() <= 2999 and 1 <= month.min() and month.max() <= 12:
            return [Reading(_of_months(year, month), True)]
    return [Reading(values, False)]


def readings_of_words(name: str, words: Sequence[str]) -> list[Reading]:
    """There are two if the day may come before the month or after it."""
    for pattern, months in ((_QUARTER, 3), (_QUARTER_FIRST, 3), (_MONTH, 1)):
        if found := _matches(pattern, words):
            year, part = np.array([(m["year"], m["part"]) for m in found], float).T
            return [Reading(_of_months(year, (part - 1) * months + 1), True)]
    if (found := _matches(_NUMBERED, words)) and len({m[1] for m in found}) == 1:
        return readings_of_numbers(np.array([m[2] for m in found], float))

    if found := _matches(_DAY_AND_MONTH, words):
        options = [_with_month_at(found, 1), _with_month_at(found, 2)]
    elif found := _matches(_WEEK, words):
        options = [_seconds([f"{m[1]}-{m[2]}-1" for m in found], "%G-%V-%u")]
    elif found := _matches(_SPAN_OF_DAYS, words):
        options = [_seconds([m[1] for m in found], "ISO8601")]
    elif _matches(_MONTH_AND_SHORT_YEAR, words):
        options = [_seconds(words, "%b-%y")]
    else:
        options = [_seconds(words, "ISO8601" if words[0][:4].isdigit() else "mixed")]
    if readings := [Reading(times, True) for times in options if not np.isnan(times).any()]:
        return readings
    closest = min(options, key=lambda times: np.isnan(times).sum())
    raise InputError(
        f"time: {name!r} holds {words[int(np.isnan(closest).argmax())][:60]!r}, which is no number "
        "and no date like the others. Write dates as 2024-01-31."
    )


def _matches(pattern: re.Pattern[str], words: Sequence[str]) -> list[re.Match[str]]:
    """Those of all the words, or none."""
    found = []
    for word in words:
        if not (match := pattern.fullmatch(word)):
            return []
        found.append(match)
    return found


def _of_months(year: np.ndarray, month: np.ndarray) -> np.ndarray:
    return ((year - 1970) * 12 + month - 1) * MONTH


def _with_month_at(found: list[re.Match[str]], place: int) -> np.ndarray:
    def year(text: str) -> int:
        return int(text) if len(text) == 4 else 1969 + (int(text) - 69) % 100  # as POSIX has it

    words = [f"{year(m[3])}-{int(m[place]):02}-{int(m[3 - place]):02}{m[4]}" for m in found]
    is_valid = np.array([int(m[place]) <= 12 for m in found])
    return np.where(is_valid, _seconds(words, "mixed"), np.nan)


def _seconds(words: Sequence[str], form: str) -> np.ndarray:
    import pandas

    with warnings.catch_warnings(action="ignore"):  # on time zones that it does not know
        dates = pandas.to_datetime(list(words), format=form, errors="coerce", utc=True)
    return seconds_of(dates)


def seconds_of(dates: object) -> np.ndarray:
    """For a pandas `DatetimeIndex`. NaN where it has no date."""
    instants = dates.to_numpy("datetime64[us]")  # type: ignore[attr-defined]
    return (instants - np.datetime64(0, "s")) / np.timedelta64(1, "s")
