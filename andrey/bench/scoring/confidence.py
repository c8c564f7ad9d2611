"""How well a method's confidences rank the true edges, and how often they come true."""

from itertools import pairwise

import numpy as np

from andrey.bench.estimates import Confidence
from andrey.graphs.marks import ARROW, NONE, TAIL

BANDS = (0, 30, 50, 70, 90, 100)  # of the stated confidence, in per cent
CLAIMS = ("link", "direction")


def confidence_metrics(confidences: list[Confidence], true: np.ndarray) -> dict[str, float | None]:
    """Against the true marks. A pair that is not listed has confidence 0."""
    sources, targets, links, directions = np.array(confidences, float).T
    sources, targets = sources.astype(int), targets.astype(int)
    near, far = true[sources, targets], true[targets, sources]
    is_linked = near != NONE
    is_judged = ~np.isnan(directions) & (near + far == TAIL + ARROW) & is_linked
    pairs, edges = len(true) * (len(true) - 1) // 2, int(np.count_nonzero(true)) // 2
    return {
        "average_precision": average_precision(links, is_linked, edges, pairs),
        **_calibration("link", links, is_linked),
        **_calibration("direction", directions[is_judged], far[is_judged] == ARROW),
    }


def average_precision(
    stated: np.ndarray, is_true: np.ndarray, edges: int, pairs: int
) -> float | None:
    """The mean, over true edges, of the precision among the pairs stated at least as surely."""
    if not edges:
        return None
    is_ranked = stated > 0
    _, level = np.unique(-stated[is_ranked], return_inverse=True)
    hits = np.bincount(level, is_true[is_ranked])
    precisions = hits.cumsum() / np.bincount(level).cumsum()
    return float(hits @ precisions + (edges - hits.sum()) * edges / pairs) / edges


def _calibration(claim: str, stated: np.ndarray, is_right: np.ndarray) -> dict[str, float | None]:
    """The bands hold sums, so that they can be pooled over datasets."""
    if not len(stated):
        return {}
    band = np.digitize(stated, np.array(BANDS[1:-1]) / 100)
    metrics: dict[str, float | None] = {}
    gaps = 0.0
    for number, (low, _) in enumerate(pairwise(BANDS)):
        total, right = float(stated[band == number].sum()), int(is_right[band == number].sum())
        metrics[f"{claim}_count_from_{low}"] = int((band == number).sum())
        metrics[f"{claim}_stated_from_{low}"] = round(total, 6)
        metrics[f"{claim}_right_from_{low}"] = right
        gaps += abs(total - right)
    metrics[f"{claim}_calibration_error"] = gaps / len(stated)
    metrics[f"{claim}_brier"] = float(np.mean((stated - is_right) ** 2))
    return metrics
