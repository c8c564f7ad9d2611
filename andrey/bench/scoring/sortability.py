"""How far variance, or R², rises along the causal order (Reisach et al. 2021 and 2023)."""

import numpy as np
from scipy import sparse

from andrey.graphs.marks import TAIL


def sortabilities(covariance: np.ndarray, true_dag: np.ndarray) -> dict[str, float | None]:
    """Of the marks of a DAG. R² needs more rows than columns."""
    variances = np.diag(covariance)
    if not (np.isfinite(covariance).all() and (variances > 0).all()):
        return {}
    found = {"variance_sortability": sortability(np.log(variances), true_dag)}
    try:
        factor = np.linalg.cholesky(covariance / np.sqrt(np.outer(variances, variances)))
    except np.linalg.LinAlgError:
        return found
    inflation = (np.linalg.inv(factor) ** 2).sum(axis=0)  # 1 / (1 - R²)
    return found | {"r2_sortability": sortability(np.log(inflation), true_dag)}


def sortability(criterion: np.ndarray, true_dag: np.ndarray) -> float | None:
    """The share of causes whose effect has the higher criterion; a tie counts as half.

    A cause and an effect count once for each length of directed path between them.
    """
    step = reach = sparse.csr_array(true_dag == TAIL)
    rising, counted = 0.0, 0
    while reach.nnz:
        causes, effects = reach.nonzero()
        gaps = np.round(criterion[effects] - criterion[causes], 9)
        rising += float((np.sign(gaps) + 1).sum()) / 2
        counted += len(gaps)
        reach = reach @ step
    return round(rising / counted, 6) if counted else None
