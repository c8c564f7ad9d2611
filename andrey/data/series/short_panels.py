"""Undoing the bias of taking out each unit's mean (Nickell 1981).

A unit's mean holds some of every shock, so the past seems to know of the present's noise. With many
short units that makes false links. Its size follows from the coefficients, which are therefore
solved for (Breitung, Kripfganz and Hayakawa 2022).
"""

import numpy as np

from andrey.data.series.rows import Timeline

_MOST_ROUNDS = 40
_SETTLED = 1e-5
_FARTHEST = 200  # steps over which a shock is followed
_ROWS_PER_COLUMN = 4
_MOST_GROWTH = 3.0  # of a shock's size. Beyond it, the coefficients have turned explosive
_WORTH_CORRECTING = 0.002  # units for each step


def unbiased_present(present: np.ndarray, past: np.ndarray, line: Timeline) -> np.ndarray:
    """The present, shifted so that least squares on `past`, which is lag by lag, has no bias."""
    (rows, d), width = present.shape, past.shape[1]
    if rows < _ROWS_PER_COLUMN * width or line.unit_count < _WORTH_CORRECTING * line.length:
        return present
    sizes = np.nanstd(present, axis=0)
    now, before = np.nan_to_num(present / sizes), np.nan_to_num(past / np.tile(sizes, width // d))
    products = before.T @ before
    inverse = np.linalg.pinv(products, hermitian=True)
    plain = inverse @ (before.T @ now)
    left = now - before @ plain
    squares, pairs = left.T @ left, _weights_of_pairs(line)
    shift = np.zeros_like(plain)
    for _ in range(_MOST_ROUNDS):
        responses = _responses(plain + shift, len(pairs))
        if np.abs(responses[-1]).max() > _MOST_GROWTH:
            break
        noise = (squares + shift.T @ products @ shift) / (rows - line.unit_count)
        known = [
            np.tensordot(pairs[lag:], responses[: len(pairs[lag:])], 1) @ noise
            for lag in range(1, width // d + 1)
        ]
        shift, last = inverse @ np.vstack(known), shift
        if np.abs(shift - last).max() < _SETTLED:
            break
    return present + before @ shift * sizes


def _weights_of_pairs(line: Timeline) -> np.ndarray:
    """For each distance, the pairs of a unit's rows so far apart, each over that unit's rows."""
    _, first, counts = np.unique(line.units, return_index=True, return_counts=True)
    spans = line.steps[first + counts - 1] - line.steps[first] + 1
    distances = np.arange(min(spans.max(), _FARTHEST))
    return np.maximum(spans - distances[:, None], 0) @ (counts / spans**2)


def _responses(slopes: np.ndarray, steps: int) -> np.ndarray:
    """`[h, i, j]`: how series i has moved h steps after a shock to series j."""
    d = slopes.shape[1]
    responses, recent = np.empty((steps, d, d)), np.eye(len(slopes), d)
    for h in range(steps):
        responses[h] = recent[:d]
        recent = np.vstack([slopes.T @ recent, recent[:-d]])
    return responses
