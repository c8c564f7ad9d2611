"""Penalised cubic splines (Eilers and Marx 1996), with the penalty chosen by cross-validation."""

from typing import NamedTuple

import numpy as np

_DEGREE = 3
_PENALTIES = np.logspace(-4, 6, 21)
_PREFERENCE = 1 + 1e-7 * np.arange(len(_PENALTIES))  # of equal fits, the smoothest wins
_CAUTION = 1.4  # a degree of freedom counts for this many: plain cross-validation overfits


class Curve(NamedTuple):
    values: np.ndarray  # at each row
    freedom: float  # effective number of parameters; 2 for a straight line


class Spline:
    """The curves over one input. The knots are increasing, from its least value to its greatest."""

    def __init__(self, inputs: np.ndarray, knots: np.ndarray):
        padded = np.concatenate([[knots[0]] * _DEGREE, knots, [knots[-1]] * _DEGREE])
        self._basis = _basis(inputs, padded)
        self._roughness = _roughness(padded)
        self._unweighted = self._diagonalise(self._basis)

    def fit(self, outputs: np.ndarray, weights: np.ndarray | None = None) -> Curve:
        """The curve with the least generalised cross-validation error. Weights average 1."""
        weighted = outputs if weights is None else outputs * weights
        axes, shares = (
            self._unweighted if weights is None else self._diagonalise(self._basis * weights)
        )
        projections = axes @ (self._basis @ weighted)
        gains = 1 / (shares + _PENALTIES[:, None] * (1 - shares))
        total = weighted @ outputs
        errors = total - (gains * (2 - gains * shares)) @ projections**2
        freedoms = gains @ shares
        spare = np.maximum(len(outputs) - _CAUTION * freedoms, 1e-3)
        # The floor keeps rounding errors from choosing among exact fits.
        best = np.argmin(np.maximum(errors, 1e-9 * total) / spare**2 / _PREFERENCE)
        return Curve((gains[best] * projections) @ axes @ self._basis, float(freedoms[best]))

    def _diagonalise(self, weighted_basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Axes along which the data's share and the roughness's are uncoupled, and sum to 1."""
        gram = weighted_basis @ self._basis.T
        whitening = np.linalg.inv(np.linalg.cholesky(gram + self._roughness))
        shares, axes = np.linalg.eigh(whitening @ gram @ whitening.T)
        return axes.T @ whitening, np.clip(shares, 0, 1)


def _basis(inputs: np.ndarray, padded: np.ndarray) -> np.ndarray:
    """B-splines by rows, from de Boor's recurrence for the four that cover each input."""
    size = len(padded) - _DEGREE - 1
    span = np.clip(np.searchsorted(padded, inputs, "right") - 1, _DEGREE, size - 1)
    left = [inputs - padded[span - step] for step in range(_DEGREE)]
    right = [padded[span + 1 + step] - inputs for step in range(_DEGREE)]
    heights = [np.ones(len(inputs))]
    for degree in range(_DEGREE):
        carried = np.zeros(len(inputs))
        for step in range(degree + 1):
            share = heights[step] / (right[step] + left[degree - step])
            heights[step], carried = carried + right[step] * share, left[degree - step] * share
        heights.append(carried)
    basis, rows = np.zeros((size, len(inputs))), np.arange(len(inputs))
    for step, height in enumerate(heights):
        basis[span - _DEGREE + step, rows] = height
    return basis


def _roughness(padded: np.ndarray) -> np.ndarray:
    """Squared changes of slope, in units of the local knot spacing. A straight line is free."""
    centres = np.convolve(padded[1:-1], np.ones(_DEGREE) / _DEGREE, "valid")
    gaps = np.diff(centres)
    slopes = np.diff(np.eye(len(centres)), axis=0) / gaps[:, None]
    bends = np.diff(slopes, axis=0) * (2 / (1 / gaps[1:] + 1 / gaps[:-1]))[:, None]
    return bends.T @ bends
