"""The gies package. It always uses the textbook BIC."""

from typing import Any

import numpy as np

from ..marks import from_adjacency as to_marks
from ..method import BOOLEAN, Fit, Method


def gies(**params: Any) -> Fit:
    from gies import fit_bic

    def fit(data: np.ndarray, environment: Any = None, targets: Any = ([],)) -> np.ndarray:
        codes = np.zeros(len(data)) if environment is None else environment
        if None in targets:
            raise ValueError("gies needs the targets of every environment.")
        return fit_bic([data[codes == e] for e in range(len(targets))], list(targets), **params)[0]

    return fit


METHODS = {"gies": Method("pdag", gies, {"iterate": BOOLEAN}, to_marks, told=("targets",))}
