"""Labelled pairs from a mother distribution (Lopez-Paz et al. 2015) that favours neither column."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from andrey.errors import InputError, quoted, suggestion
from andrey.pairs.cases import BACKWARD, CASES, COMMON_CAUSE, FORWARD, INDEPENDENT
from andrey.pairs.inputs import FEWEST_ROWS
from andrey.pairs.mechanisms import (
    FITTED,
    MECHANISMS,
    draw_input,
    draw_noise,
    log_uniform,
    standardised,
)
from andrey.parameters import check_parameters

NOISES = {"additive": 0.45, "location_scale": 0.25, "multiplicative": 0.2, "discrete": 0.1}
CASE_SHARES = {FORWARD: 0.39, BACKWARD: 0.39, COMMON_CAUSE: 0.15, INDEPENDENT: 0.07}


class LabelledPair(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    case: str  # one of CASES
    weight: float = 1.0  # in an evaluation


def simulate_pairs(
    count: int,
    *,
    n: int = 1000,
    min_n: int | None = None,
    seed: int = 0,
    cases: Sequence[str] = CASES,
    mechanisms: Sequence[str] = tuple(FITTED),
    noises: Sequence[str] = tuple(NOISES),
    messy: float = 0.6,
) -> Iterator[LabelledPair]:
    """Draw `count` pairs of `n` rows, or of a log-uniform number from `min_n` to `n`.

    A share `messy` of them may have the flaws of measurements: stronger noise, a hidden cause
    beside the direct one, subgroups, distorted scales, rounding, floors and outliers. A larger
    `count` begins with the same pairs.
    """
    check_parameters(n=n, seed=seed)
    fewest = n if min_n is None else min_n
    if not FEWEST_ROWS <= fewest <= n:
        raise InputError(f"A pair needs at least {FEWEST_ROWS} rows, and min_n cannot exceed n.")
    if not 0 <= messy <= 1:
        raise InputError(f"messy must be a share from 0 to 1, not {messy!r}.")
    _check_names("cases", cases, CASES)
    _check_names("mechanisms", mechanisms, MECHANISMS)
    _check_names("noises", noises, NOISES)

    def draw(number: int) -> LabelledPair:
        rng = np.random.default_rng([seed, number])
        case, rows = _pick(rng, cases, CASE_SHARES), round(log_uniform(rng, fewest, n))
        world = _World(rng, rows, mechanisms, noises, is_messy=rng.random() < messy)
        while True:
            x, y = world.draw(case)
            if np.ptp(x) > 0 and np.ptp(y) > 0:
                return LabelledPair(standardised(x), standardised(y), case)

    return map(draw, range(count))


class _World(NamedTuple):
    rng: Generator
    rows: int
    mechanisms: Sequence[str]
    noises: Sequence[str]
    is_messy: bool

    def draw(self, case: str) -> tuple[np.ndarray, np.ndarray]:
        cause = draw_input(self.rng, self.rows)
        if case == COMMON_CAUSE:
            first, second = self._effect_of(cause), self._effect_of(cause)
        else:
            first, second = self._cause_and_effect(cause)
        if case == INDEPENDENT:
            second = self.rng.permutation(second)
        first, second = self._measured(first), self._measured(second)
        swap = case == BACKWARD or (case != FORWARD and self.rng.random() < 0.5)
        return (second, first) if swap else (first, second)

    def _has_flaw(self, chance: float) -> bool:
        return self.is_messy and self.rng.random() < chance

    def _cause_and_effect(self, cause: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rng, hidden = self.rng, None
        if self._has_flaw(0.55):
            hidden = draw_input(rng, self.rows)
            cause = standardised(cause + rng.uniform(0, 0.6) * hidden)
        return cause, self._effect_of(cause, hidden)

    def _curve(self, inputs: np.ndarray) -> np.ndarray:
        # Straight lines get a second share, since they are the commonest relation in practice.
        names = [*self.mechanisms, *{"linear"}.intersection(self.mechanisms)]
        mechanism = MECHANISMS[self.rng.choice(names)]
        return standardised(mechanism(self.rng, inputs * self.rng.choice([-1, 1])))

    def _effect_of(self, cause: np.ndarray, hidden: np.ndarray | None = None) -> np.ndarray:
        rng = self.rng
        signal = self._curve(cause) * rng.choice([-1, 1])
        if hidden is not None:
            signal = standardised(signal + rng.uniform(-0.6, 0.6) * self._curve(hidden))
        if self._has_flaw(0.2):  # subgroups, each with its own level and strength
            group = rng.choice(3, self.rows, p=rng.dirichlet(np.ones(3)))
            strengths, offsets = rng.lognormal(0, 0.4, 3), rng.normal(0, 0.6, 3)
            signal = standardised(signal * strengths[group] + offsets[group])
        level = log_uniform(rng, 0.15, 3) if self.is_messy else log_uniform(rng, 0.1, 1)
        if rng.random() < 0.08:  # nearly a law of nature
            level = log_uniform(rng, 0.002, 0.1)
        effect = standardised(self._with_noise(signal, cause, level))
        if self._has_flaw(0.2):  # what is measured grows with the effect, but not in proportion
            effect = standardised(FITTED["growth"](rng, effect * rng.choice([-1, 1])))
        return effect

    def _with_noise(self, signal: np.ndarray, cause: np.ndarray, level: float) -> np.ndarray:
        rng, kind = self.rng, _pick(self.rng, self.noises, NOISES)
        noise = draw_noise(rng, self.rows)
        if kind == "additive":
            return signal + level * noise
        if kind == "location_scale":
            spread = np.exp(rng.uniform(-1.2, 1.2) * 1.5 * np.tanh(self._curve(cause) / 1.5))
            return signal + level * standardised(spread * noise)
        amount = signal - signal.min() + log_uniform(rng, 0.05, 2)
        if kind == "multiplicative":
            spread = min(level / amount.mean(), 0.9)
            return amount * np.exp(spread * np.clip(noise, -4, 4))
        if rng.random() < 0.5:
            return rng.poisson(amount * amount.mean() / level**2) * 1.0
        steps = rng.integers(2, 9)
        return np.round(signal / level * np.sqrt(steps) / 2) + rng.binomial(steps, 0.5, self.rows)

    def _measured(self, values: np.ndarray) -> np.ndarray:
        """Causes and effects suffer alike here, so these flaws give no direction away."""
        rng = self.rng
        if self._has_flaw(0.25):
            values = values + rng.normal(0, log_uniform(rng, 0.03, 0.4), self.rows)
        if self._has_flaw(0.1):  # recorded on another scale
            distort = FITTED[rng.choice(["growth", "square_root"])]
            values = standardised(distort(rng, values * rng.choice([-1, 1])))
        if self._has_flaw(0.06):
            values = np.maximum(values, np.quantile(values, rng.uniform(0.02, 0.4)))
        if self._has_flaw(0.12):
            is_wild = rng.random(self.rows) < log_uniform(rng, 0.001, 0.02)
            values = values + is_wild * rng.normal(0, rng.uniform(2, 6), self.rows)
        if self._has_flaw(0.5):
            step = (
                log_uniform(rng, 0.5, 2.5) if self._has_flaw(0.15) else log_uniform(rng, 0.01, 0.4)
            )
            values = np.round(values / step + rng.random())
        return values * rng.choice([-1, 1])


def _pick(rng: Generator, names: Sequence[str], shares: dict[str, float]) -> str:
    chances = np.array([shares[name] for name in names])
    return names[rng.choice(len(names), p=chances / chances.sum())]


def _check_names(keyword: str, names: Sequence[str], known: Collection[str]) -> None:
    for name in [names] if isinstance(names, str) or not names else names:
        if name is names or name not in known:
            raise InputError(
                f"{keyword} must be a list from {quoted(known, most=20)}; "
                f"it has {name!r}{suggestion(name, known)}."
            )
