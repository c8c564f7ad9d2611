"""The xges package. Keywords keep its names and defaults; textbook BIC is `alpha=1`."""

from typing import Any

from ..marks import from_adjacency as to_marks
from ..method import BOOLEAN, POSITIVE, Fit, Method


def xges(extended_search: bool = True, **params: Any) -> Fit:
    from xges import XGES

    return lambda data: (
        XGES(**params).fit(data, extended_search=extended_search, verbose=0).to_adjacency_matrix()
    )


METHODS = {"xges": Method("cpdag", xges, {"alpha": POSITIVE, "extended_search": BOOLEAN}, to_marks)}
