"""Finding seasons: those that the calendar suggests, and any other wave that keeps its phase."""

import math

import numpy as np

from andrey.data.series.own_past import OwnPast, usable_order
from andrey.data.series.recipe import Recipe
from andrey.data.series.rows import Timeline, waves
from andrey.data.series.spacing import WORKING_DAY

CALENDAR = {"quarter": 4, "month": 12, "day": 7, WORKING_DAY: 5, "hour": 24}
FALSE_ALARMS = 0.001  # for each table, and each kind of term

_ORDER = 4
_MOST_ROUNDS = 12
_FEWEST_CYCLES = 3
_LONGEST_PROFILE = 24  # a season of up to so many steps may have any shape
_FEWEST_STEPS = 24
_MOST_STEPS_PER_ROW = 20
_BAND = 64  # so many neighbouring frequencies tell how high the noise is


def with_seasons(values: np.ndarray, line: Timeline, recipe: Recipe) -> Recipe:
    from scipy.special import chdtri

    order, span = usable_order(line, _ORDER), int(np.ptp(line.steps)) + 1
    fit = OwnPast(values, line, recipe, order)
    if (period := CALENDAR.get(recipe.step)) and span >= _FEWEST_CYCLES * period:
        # Lags of a whole period would stand in for the season.
        trial = recipe.changed(seasons=_harmonics(period))
        plain, seasonal = (OwnPast(values, line, r, 1).fit() for r in (recipe, trial))
        if seasonal.gain_over(plain).max() > chdtri(period - 1, FALSE_ALARMS / values.shape[1]):
            recipe, fit = trial, OwnPast(values, line, trial, order)
    if not _FEWEST_STEPS <= span <= _MOST_STEPS_PER_ROW * len(line.steps):
        return recipe
    for _ in range(_MOST_ROUNDS):
        found = _strongest_period(fit, line.steps[fit.rows] - line.steps.min(), span)
        if found is None:
            break
        is_profile = found % 1 == 0 and found <= min(_LONGEST_PROFILE, len(line.steps) / 10)
        periods = {*recipe.seasons, *(_harmonics(int(found)) if is_profile else [found])}
        if len(periods) == len(recipe.seasons):
            break
        recipe = recipe.changed(seasons=sorted(periods, reverse=True))
        fit = OwnPast(values, line, recipe, order)
    return recipe


def main_periods(seasons: list[float]) -> list[float]:
    """Without those that only give a longer one its shape."""
    return [
        period
        for period in seasons
        if not any(p > period and abs(p / period - round(p / period)) < 0.01 for p in seasons)
    ]


def _harmonics(period: int) -> list[float]:
    return [period / k for k in range(1, period // 2 + 1)]


def _strongest_period(fit: OwnPast, steps: np.ndarray, span: int) -> float | None:
    """The highest peak of any periodogram, if it stands out from its neighbours (Fisher 1929)."""
    from scipy.fft import next_fast_len, rfft

    sums = fit.left()
    if len(steps) < 2 or (np.diff(steps) != 1).any():
        sums = np.array([np.bincount(steps, left, span) for left in sums])
    sums = (sums / (np.abs(sums).max(axis=1, keepdims=True) + 1e-300)).astype(np.float32)
    size = next_fast_len(2 * span, real=True)
    first = math.ceil(_FEWEST_CYCLES * size / span)
    spectrum = rfft(sums, size)[:, first:]
    power = spectrum.real**2 + spectrum.imag**2
    heights = power / (_middle(power) + 1e-30)
    odds = math.log(heights.size / FALSE_ALARMS)
    # The median of few frequencies is itself uncertain.
    bar = odds * (1 + 2 * odds / span) / math.log(2)
    if heights.max() < bar:
        return None
    # Where the noise is higher than in the whole periodogram, a peak must be higher too.
    bands = np.array_split(heights, max(power.shape[1] // (2 * _BAND), 1), axis=1)
    heights = np.hstack([band / np.maximum(_middle(band), 1) for band in bands])
    series, peak = np.unravel_index(heights.argmax(), heights.shape)
    if heights[series, peak] < bar:
        return None
    return _exact_period(sums[series].astype(float), (peak + first) / size)


def _middle(power: np.ndarray) -> np.ndarray:
    """The median of each row, as a column. Every other frequency only lies between two others."""
    return np.sort(power[:, ::2], axis=1)[:, [power.shape[1] // 4]]


def _exact_period(series: np.ndarray, frequency: float) -> float:
    """A whole number of steps, if that fits about as well as the best period does."""
    from scipy.optimize import minimize_scalar

    steps, width = np.arange(len(series)), 0.5 / len(series)

    def cost(trial: float) -> float:
        design = waves(steps, 1 / trial)
        left = series - design @ np.linalg.lstsq(design, series, rcond=1e-9)[0]
        return len(series) * math.log(left @ left + 1e-300)

    bounds = frequency - width, min(frequency + width, 0.5)
    best = minimize_scalar(cost, bounds=bounds, method="bounded", options={"xatol": width / 1e4})
    whole = round(1 / best.x)
    return float(whole) if cost(1 / whole) < best.fun + 12 else float(f"{1 / best.x:.7g}")
