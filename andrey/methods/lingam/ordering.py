"""DirectLiNGAM's causal order: take off the likeliest root, regress it out, and repeat.

The gap of a pair (i, j) is the log-likelihood ratio, per row, of i --> j against j --> i (Hyvärinen
and Smith 2013). A candidate's penalty sums the squares of its negative gaps; the lowest wins.
"""

import math
from typing import Protocol

import numpy as np

from andrey.messages import say
from andrey.workers import Progress

# Bounds on what single precision changes in a gap; qa/lingam_kernels.py measures both.
GAP_ERROR_RMS, GAP_ERROR_MOST = 1e-6, 5e-6

# Shares of a variance left by regression.
TOO_CLOSE_FOR_SINGLE = 1e-3
TOO_SMALL_TO_UPDATE = 1e-5  # the correlations are then taken from the rows again
LEAST_SHARE = 1e-30


class Residuals(Protocol):
    """The variables not yet ordered, with the ordered ones regressed out, on some device."""

    def rough_penalties(self, candidates: np.ndarray, margin: float) -> np.ndarray:
        """In single precision. One whose root is `margin` above the lowest may be cut short."""

    def precise_penalties(self, candidates: np.ndarray) -> np.ndarray: ...

    def remove(self, root: int) -> None: ...


def find_order(residuals: Residuals, precedes: np.ndarray) -> np.ndarray:
    """`precedes[a, b]` says that a must come before b."""
    d = len(precedes)
    waits_for = precedes.sum(axis=0)
    order = np.empty(d, np.int64)
    progress = Progress()
    for place in range(d):
        root = _likeliest_root(residuals, np.flatnonzero(waits_for == 0), d - place)
        order[place] = root
        waits_for -= precedes[root]
        waits_for[root] = -1
        if place < d - 2:
            residuals.remove(root)
        if progress.is_due():
            say(f"DirectLiNGAM: {place + 1:,} of {d:,} variables are in order.")
    return order


def length_error(remaining: int) -> float:
    """How far single precision may move a penalty's square root, which is a Euclidean length."""
    return max(GAP_ERROR_MOST, GAP_ERROR_RMS * math.sqrt(remaining))


def _likeliest_root(residuals: Residuals, candidates: np.ndarray, remaining: int) -> int:
    if len(candidates) > 1:
        margin = 2 * length_error(remaining)
        lengths = np.sqrt(residuals.rough_penalties(candidates, margin))
        candidates = candidates[lengths <= lengths.min() + margin]
    if len(candidates) == 1:
        return int(candidates[0])
    # Rounded, so that an exact tie falls to the canonical order and not to the last digits.
    return int(candidates[np.sqrt(residuals.precise_penalties(candidates)).round(12).argmin()])
