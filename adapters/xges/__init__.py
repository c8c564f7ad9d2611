"""The xges package. Keywords keep its names and defaults; textbook BIC is `alpha=1`."""

from importlib import import_module
from typing import Any

from ..marks import from_adjacency as to_marks
from ..method import BOOLEAN, POSITIVE, Fit, Method


def xges(extended_search: bool = True, **params: Any) -> Fit:
    # Where this import fails, xges would quietly use its slow scorer and be timed unfairly.
    import_module("xges.bic_scorer_fast")
    from xges import XGES

    return lambda data: (
        XGES(**params).fit(data, extended_search=extended_search, verbose=0).to_adjacency_matrix()
    )


METHODS = {"xges": Method("cpdag", xges, {"alpha": POSITIVE, "extended_search": BOOLEAN}, to_marks)}
