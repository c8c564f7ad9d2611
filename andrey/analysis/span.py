"""Taking out of some columns all that others explain, by weighted least squares."""

import copy
from collections.abc import Sequence

import numpy as np

_NEGLIGIBLE = 1e-13  # as a share of a column's sum of squares
_RIDGE = 1e-8  # lets the normal equations of crossed groups factorise; a second pass undoes it


class Span:
    """A constant, groups of rows, and the columns added so far.

    Every column that it takes or returns has been multiplied by `roots`, the square roots of the
    rows' weights. Groups are absorbed: they never become dense columns.
    """

    def __init__(self, roots: np.ndarray, groups: Sequence[np.ndarray]) -> None:
        self.basis = np.empty((len(roots), 0))  # orthonormal, and orthogonal to the groups
        self._groups = _Groups(roots, groups) if groups else None
        if self._groups is None:
            self.basis = roots[:, None] / np.linalg.norm(roots)

    @property
    def rank(self) -> int:
        return self.basis.shape[1] + (self._groups.rank if self._groups else 0)

    @property
    def free_of_groups(self) -> np.ndarray | float:
        """The share of each row's noise that its groups' means do not take up."""
        return self._groups.free if self._groups else 1.0

    def copy(self) -> "Span":
        return copy.copy(self)  # `add` replaces the basis, and never writes to it

    def residuals(self, columns: np.ndarray, passes: int = 2) -> np.ndarray:
        """The second pass removes the rounding errors of the first."""
        for _ in range(passes):
            if self._groups:
                columns = self._groups.residuals(columns)
            columns = columns - self.basis @ (self.basis.T @ columns)
        return columns

    def add(self, columns: np.ndarray) -> None:
        """Those that add nothing new are passed over."""
        new = orthonormal(self.residuals(columns / lengths(columns)))
        self.basis = np.hstack([self.basis, new])


def lengths(columns: np.ndarray) -> np.ndarray:
    """Of each column; 1 for a column of zeros."""
    found = np.linalg.norm(columns, axis=0)
    return np.where(found > 0, found, 1)


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """A basis of columns that are at most 1 long. Two passes over products are as good as QR."""
    for _ in range(2):
        squares, directions = np.linalg.eigh(columns.T @ columns)
        is_kept = squares > _NEGLIGIBLE
        columns = columns @ (directions[:, is_kept] / np.sqrt(squares[is_kept]))
    return columns


class _Groups:
    """The indicators of one or more categories, as a sparse matrix with columns of length 1."""

    def __init__(self, roots: np.ndarray, categories: Sequence[np.ndarray]) -> None:
        from scipy import sparse
        from scipy.sparse.linalg import splu

        blocks, self.free = [], np.ones(len(roots))
        for codes in categories:
            places = np.unique(codes, return_inverse=True)[1]
            entries = roots / np.sqrt(np.bincount(places, roots**2))[places]
            blocks.append(sparse.csr_array((entries, (np.arange(len(roots)), places))))
            self.free *= 1 - entries**2
        self._indicators = sparse.hstack(blocks, format="csr")
        width = self._indicators.shape[1]
        self.rank = width - len(blocks) + 1  # each category holds the constant
        self._factors = None  # one category's columns are orthogonal already
        if len(blocks) > 1:
            products = self._indicators.T @ self._indicators + _RIDGE * sparse.eye_array(width)
            self._factors = splu(products.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0)

    def residuals(self, columns: np.ndarray) -> np.ndarray:
        sums = self._indicators.T @ columns
        return columns - self._indicators @ (self._factors.solve(sums) if self._factors else sums)
