"""causal-learn. Keywords keep its names and defaults; textbook BIC is `lambda_value=0.5`."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..lingam import lingam_methods
from ..marks import ARROW, CIRCLE, NONE, TAIL, square
from ..method import BOOLEAN, POSITIVE, PROBABILITY, Fit, Method, one_of, whole_from


def to_marks(graph: ArrayLike) -> np.ndarray:
    """Endpoint marks from the `.graph` matrix of a `GeneralGraph`."""
    codes = square(graph, codes=(-1, 0, 1, 2))
    marks = np.select([codes == -1, codes == 1, codes == 2], [TAIL, ARROW, CIRCLE], NONE)
    return marks.astype(np.int8)


def pc(**params: Any) -> Fit:
    from causallearn.search.ConstraintBased.PC import pc

    return lambda data: pc(data, show_progress=False, **params).G.graph


def fci(**params: Any) -> Fit:
    from causallearn.search.ConstraintBased.FCI import fci

    return lambda data: fci(data, show_progress=False, **params)[0].graph


def ges(**params: Any) -> Fit:
    from causallearn.search.ScoreBased.GES import ges

    return lambda data: ges(data, **params)["G"].graph


def boss(**params: Any) -> Fit:
    from causallearn.search.PermutationBased.BOSS import boss

    return _order_search(boss, **params)


def grasp(**params: Any) -> Fit:
    from causallearn.search.PermutationBased.GRaSP import grasp

    return _order_search(grasp, **params)


def anm() -> Fit:
    from causallearn.search.FCMBased.ANM.ANM import ANM

    def score(pair: np.ndarray) -> float:
        """The residuals' p-value of independence for x -> y, less that for y -> x."""
        forward, backward = ANM().cause_or_effect(pair[:, :1], pair[:, 1:])
        return float(forward - backward)

    return score


def _order_search(search: Callable[..., Any], seed: int = 0, **params: Any) -> Fit:
    if "lambda_value" in params:
        params["parameters"] = {"lambda_value": params.pop("lambda_value")}

    def fit(data: np.ndarray) -> np.ndarray:
        random.seed(seed)  # these searches shuffle with Python's global generator
        return search(data, verbose=False, **params).graph

    return fit


_TESTS = one_of("fisherz", "chisq", "gsq", "kci")
_PC_KEYWORDS = {
    "alpha": PROBABILITY,
    "indep_test": _TESTS,
    "stable": BOOLEAN,
    "uc_rule": one_of(0, 1, 2),
    "uc_priority": one_of(-1, 0, 1, 2, 3, 4),
    "max_k": whole_from(0),
}
_FCI_KEYWORDS = {
    "alpha": PROBABILITY,
    "independence_test_method": _TESTS,
    "depth": whole_from(-1),
    "max_path_length": whole_from(-1),
}
_ORDER_KEYWORDS = {"lambda_value": POSITIVE, "seed": whole_from(0)}

METHODS = {
    "pc": Method("cpdag", pc, _PC_KEYWORDS, to_marks),
    "fci": Method("pag", fci, _FCI_KEYWORDS, to_marks),
    "ges": Method("cpdag", ges, {"lambda_value": POSITIVE, "maxP": whole_from(0)}, to_marks),
    "boss": Method("cpdag", boss, _ORDER_KEYWORDS, to_marks),
    "grasp": Method("cpdag", grasp, {**_ORDER_KEYWORDS, "depth": whole_from(1)}, to_marks),
    "anm": Method("pair", anm, {}, None),
    **lingam_methods("causallearn.search.FCMBased.lingam"),
}
