"""Encodings that several packages share, as endpoint marks.

In the result, `M[i, j]` is the mark at `i` on the edge between `i` and `j`. No conversion checks
that the graph is valid for its kind: peers do return cycles, and those must be scored too.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

NONE, TAIL, ARROW, CIRCLE = range(4)


def square(matrix: ArrayLike, codes: tuple[int, ...] | None = None) -> np.ndarray:
    """The matrix as a plain array, if it is square and holds only the given codes."""
    array = np.asarray(matrix)
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise ValueError(f"A graph must be a square matrix, not one of shape {array.shape}.")
    if codes is not None and not np.isin(array, codes).all():
        raise ValueError(f"This encoding of a graph holds only the values {codes}.")
    return array


def from_adjacency(matrix: ArrayLike) -> np.ndarray:
    """From a matrix that is nonzero at `[i, j]` for `i -> j`, and both ways for `i - j`."""
    array = square(matrix)
    if np.isnan(array).any():
        raise ValueError("An adjacency matrix cannot hold NaN.")
    leaves = array != 0
    return np.select([leaves, leaves.T], [TAIL, ARROW], NONE).astype(np.int8)


def from_lingam_weights(matrix: ArrayLike) -> np.ndarray:
    """From LiNGAM's weights, whose column is the cause. A pair left unordered (NaN) is `o-o`."""
    weights = square(matrix)
    unordered = np.isnan(weights)
    marks = from_adjacency(np.where(unordered, 0, weights).T)
    marks[unordered | unordered.T] = CIRCLE
    np.fill_diagonal(marks, NONE)
    return marks


def from_probabilities(matrix: ArrayLike) -> tuple[np.ndarray, list[tuple[Any, ...]]]:
    """From the probability of each arrow `i -> j`: the marks of the likely links, and confidences.

    A link's probability is the sum of its two arrows'. It points the likelier way, if either is.
    """
    arrows = square(matrix).astype(float)
    if not ((arrows >= 0) & (arrows <= 1)).all():
        raise ValueError("Probabilities must lie between 0 and 1.")
    np.fill_diagonal(arrows, 0)
    links = arrows + arrows.T
    is_open, is_likelier = arrows == arrows.T, arrows > arrows.T
    confidences = [
        (i, j, min(1, links[i, j]), None if is_open[i, j] else arrows[i, j] / links[i, j])
        for i, j in np.argwhere((links > 0) & (is_likelier | np.triu(is_open))).tolist()
    ]
    return from_adjacency((links > 0.5) & (is_likelier | is_open)), confidences
