"""Families of simulated pairs that differ as much as possible, to fit and to test the default on.

A scene draws a cause, and returns it with a function that draws one new effect of it at each call.
No scene uses the curves in `andrey.pairs.mechanisms.HELD_OUT`.
"""

import math

import numpy as np

from andrey.pairs.cases import BACKWARD, COMMON_CAUSE, FORWARD, INDEPENDENT
from andrey.pairs.inputs import FEWEST_ROWS, is_constant
from andrey.pairs.simulation import CASE_SHARES, LabelledPair, simulate_pairs

from . import measured, synthetic

MOTHER = "mother"  # the package's own generator
SCENES = synthetic.FAMILIES | measured.FAMILIES
FAMILIES = [MOTHER, *SCENES]
_ROWS = FEWEST_ROWS, 600, 8000  # fewest, commonest, most


def draw_pair(family, seed, number):
    rng = np.random.default_rng([seed, FAMILIES.index(family), number])
    n = round(math.exp(rng.triangular(*np.log(_ROWS))))
    if family == MOTHER:
        return next(simulate_pairs(1, n=n, seed=int(rng.integers(2**31))))
    case = str(rng.choice(list(CASE_SHARES), p=list(CASE_SHARES.values())))
    scene = SCENES[family][number % len(SCENES[family])]
    while True:
        cause, draw_effect = scene(rng, n)
        x, y = draw_effect() if case == COMMON_CAUSE else cause, draw_effect()
        if case == INDEPENDENT:
            y = rng.permutation(y)
        if case == BACKWARD or (case != FORWARD and rng.random() < 0.5):
            x, y = y, x
        if not is_constant(x) and not is_constant(y):
            return LabelledPair(x * 1.0, y * 1.0, case)
