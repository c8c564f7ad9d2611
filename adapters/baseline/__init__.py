"""Computations that return no graph, timed to show the floor under a method."""

import numpy as np

from ..method import Fit, Method


def corrcoef() -> Fit:
    return lambda data: np.corrcoef(data, rowvar=False)


METHODS = {"corrcoef": Method(None, corrcoef, {}, None)}
