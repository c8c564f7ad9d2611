"""Scoring a solution's answers on labelled pairs. docs/harness.md defines each figure."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from andrey.errors import InputError
from andrey.pairs.cases import CASES

DECISION_RATES = (20, 40, 60, 80)  # in per cent of the weight; at 100 it is `accuracy`
CONFIDENCE_BINS = (50, 60, 70, 80, 90, 100)
_RESAMPLES = 1000

Figure = Callable[[np.ndarray], float]
"""A figure of fixed answers, given the pairs' weights. NaN where it is not defined."""


def pair_metrics(
    answers: Sequence[dict[str, Any]], cases: Sequence[str], weights: np.ndarray
) -> dict[str, float | None]:
    """Each answer has a `score`, and may have `probabilities` and `is_decided`."""
    scores = np.array([answer["score"] for answer in answers], float)
    if not np.isfinite(scores).all():
        raise InputError(f"The score of pair {np.isfinite(scores).argmin() + 1} is not finite.")
    truth = np.array([CASES.index(case) for case in cases])
    signs = np.array([1, -1, 0, 0])[truth]
    is_causal = signs != 0
    credit = (1 + np.sign(scores) * signs) / 2  # a score of 0 gets what a coin would
    with_intervals: dict[str, Figure] = {
        "accuracy": partial(_mean, credit, is_causal),
        "auc": lambda w: (auc(scores, signs == 1, w) + auc(-scores, signs == -1, w)) / 2,
    }
    metrics = {"pairs": len(scores)} | {
        f"accuracy_at_{rate}": accuracy_at(rate / 100, abs(scores), credit, weights * is_causal)
        for rate in DECISION_RATES
    }
    if "probabilities" in answers[0]:
        chances = np.array([answer["probabilities"] for answer in answers])
        is_decided = np.array([answer["is_decided"] for answer in answers])
        # The probability of the direction named, given that there is one.
        stated = (chances[:, :2].max(axis=1) + 1e-300) / (chances[:, :2].sum(axis=1) + 2e-300)
        with_intervals |= {
            "decided": partial(_mean, is_decided, is_causal),
            "decided_accuracy": partial(_mean, credit, is_causal & is_decided),
            "decided_wrongly": partial(_mean, is_decided, ~is_causal),
            "calibration_error": lambda w: calibration_error(stated, credit, w * is_causal),
            "case_accuracy": partial(_mean, chances.argmax(axis=1) == truth, True),
            "brier": partial(_mean, np.square(chances - np.eye(4)[truth]).sum(axis=1), True),
        }
        for lowest, is_in in zip(CONFIDENCE_BINS, _bins(stated), strict=False):
            metrics[f"share_from_{lowest}"] = _mean(is_in, is_causal, weights)
            metrics[f"stated_from_{lowest}"] = _mean(stated, is_in & is_causal, weights)
            metrics[f"right_from_{lowest}"] = _mean(credit, is_in & is_causal, weights)
    rng = np.random.default_rng(0)
    draws = rng.multinomial(len(scores), np.full(len(scores), 1 / len(scores)), _RESAMPLES)
    for name, figure in with_intervals.items():
        known = [value for value in map(figure, draws * weights) if math.isfinite(value)]
        low, high = np.percentile(known or [math.nan], [2.5, 97.5])
        metrics |= {name: figure(weights), f"{name}_low": low, f"{name}_high": high}
    return {name: round(float(v), 5) if math.isfinite(v) else None for name, v in metrics.items()}


def auc(scores: np.ndarray, is_positive: np.ndarray, weights: np.ndarray) -> float:
    """The chance that a positive pair outscores another, with ties counted as half."""
    levels = np.unique(scores, return_inverse=True)[1]
    positive = np.bincount(levels, weights * is_positive)
    negative = np.bincount(levels, weights * ~is_positive)
    return _ratio(positive @ (negative.cumsum() - negative / 2), positive.sum() * negative.sum())


def accuracy_at(
    rate: float, confidence: np.ndarray, credit: np.ndarray, weights: np.ndarray
) -> float:
    """On the most confident share `rate` of the weight. Pairs tied at the cut count in part."""
    levels = np.unique(-confidence, return_inverse=True)[1]
    taken, right = (
        np.append(0, np.bincount(levels, w).cumsum()) for w in (weights, weights * credit)
    )
    return _ratio(float(np.interp(rate * taken[-1], taken, right)), rate * taken[-1])


def calibration_error(stated: np.ndarray, credit: np.ndarray, weights: np.ndarray) -> float:
    """The mean gap between stated and observed accuracy, over the bins of confidence."""
    gaps = [abs((stated - credit) @ (weights * is_in)) for is_in in _bins(stated)]
    return _ratio(sum(gaps), weights.sum())


def _bins(stated: np.ndarray) -> list[np.ndarray]:
    percent = np.clip(100 * stated, CONFIDENCE_BINS[0], CONFIDENCE_BINS[-1] - 1)
    return [(low <= percent) & (percent < high) for low, high in pairwise(CONFIDENCE_BINS)]


def _mean(values: np.ndarray, is_counted: np.ndarray | bool, weights: np.ndarray) -> float:
    counted = weights * is_counted
    return _ratio(counted @ values, counted.sum())


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan
