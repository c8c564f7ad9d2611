"""Everything that one sample says about a pair, each part computed when first asked for."""

from functools import cached_property

import numpy as np

from andrey.errors import InputError, quoted, suggestion
from andrey.messages import say
from andrey.pairs import combination
from andrey.pairs.coefficients import MISFITS, coefficient, without_rounding_error
from andrey.pairs.features import pair_features
from andrey.pairs.inputs import is_constant
from andrey.pairs.models import Hypothesis
from andrey.pairs.variable import Variable
from andrey.workers import Progress

DEFAULT_METHOD = "combined"
METHODS = (DEFAULT_METHOD, *MISFITS)
_RESAMPLES = 99
_MOST_RESAMPLED_ROWS = 2000


def check_method(method: object) -> None:
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(
            f"Unknown pair method {method!r}{suggestion(method, METHODS)}. "
            f"Known: {quoted(METHODS)}."
        )


class Evidence:
    def __init__(self, x: Variable, y: Variable):
        self.x, self.y = x, y
        self.forward, self.backward = Hypothesis(self.x, self.y), Hypothesis(self.y, self.x)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """In the order of `CASES`."""
        features = pair_features(self.forward, self.backward)
        contrasts, context = (np.array([list(named.values())]) for named in features)
        return combination.probabilities(contrasts, context, combination.stored())[0]

    def score(self, method: str) -> float:
        if method == DEFAULT_METHOD:
            return without_rounding_error(float(self.probabilities[0] - self.probabilities[1]))
        return coefficient(method, self.forward, self.backward)

    def direction_p_value(self, method: str, seed: int) -> float:
        """Two-sided, from how often the score keeps its sign in half-samples.

        Halves drawn without replacement vary as much as bootstrap samples do, but add no ties,
        which would pass for rounding. The cap on their size only makes the test more cautious.
        """
        sign, rng, progress = np.sign(self.score(method)), np.random.default_rng(seed), Progress()
        x, y = self.x.values, self.y.values
        # An order that does not depend on the rows' order, the units, or which variable is x.
        sizes = np.round([np.abs(x), np.abs(y)], 7)
        order = np.lexsort([np.sign(x * y) * np.sign(x @ y), sizes.min(axis=0), sizes.max(axis=0)])
        dissenting = 0
        for done in range(_RESAMPLES):
            rows = order[rng.choice(len(x), min(len(x) // 2, _MOST_RESAMPLED_ROWS), replace=False)]
            if is_constant(x[rows]) or is_constant(y[rows]):
                dissenting += 1
            elif sign * Evidence(Variable(x[rows]), Variable(y[rows])).score(method) <= 0:
                dissenting += 1
            if progress.is_due():
                say(f"Bootstrap: {done} of {_RESAMPLES} samples.")
        return min(2 * (dissenting + 1) / (_RESAMPLES + 1), 1.0)
