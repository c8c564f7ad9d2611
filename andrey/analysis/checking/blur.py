"""How much less sure a test is where some columns are coarse readings of latent variables.

A reading is its latent variable plus noise. The model takes that noise out of the correlations, but
not out of their sampling error: each residual of a test carries the noise of all its columns.
"""

from collections.abc import Sequence

import numpy as np

from andrey.models import Model
from andrey.statistics.ranks import hermite_terms
from andrey.tables.table import Table

_LEAST_LEFT = 1e-6


class Blur:
    def __init__(self, model: Model, scored: Table, latent: Sequence[str]) -> None:
        """`scored` has the normal scores that the model reads."""
        assert model.blocks is not None
        self._correlation, self._first = model.blocks
        self._noise = np.zeros(len(self._correlation))  # as a share of the latent variance
        for v, j in enumerate(model.problem.columns.tolist()):
            if scored.names[j] in latent:
                closeness = hermite_terms(scored.values[:, j], scored.weights)[0]
                self._noise[self._first[v]] = closeness**-2 - 1

    def of_residuals(self, variables: Sequence[int], given: Sequence[int]) -> np.ndarray:
        """The variance of each one's residual as read, over that of its latent residual."""
        own = self._first[list(variables)]
        fixed = np.array([k for v in given for k in range(*self._first[v : v + 2])], int)
        shared = self._correlation[np.ix_(fixed, own)]
        slopes = np.linalg.lstsq(self._correlation[np.ix_(fixed, fixed)], shared)[0]
        left = np.maximum(1 - (slopes * shared).sum(axis=0), _LEAST_LEFT)
        return 1 + (self._noise[own] + self._noise[fixed] @ slopes**2) / left
