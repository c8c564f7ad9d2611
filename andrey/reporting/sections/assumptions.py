"""Each assumption, and whether the data speak against it."""

import math
from statistics import NormalDist
from typing import Any

from andrey.reporting.study import Study
from andrey.statistics.gaps import gap_counts


def facts(study: Study) -> dict[str, Any]:
    table = study.table
    columns = zip(table.names, table.levels, strict=True)
    return {
        "doubts": study.doubts,
        "has_rows": len(table.values) > 0,
        "has_numbers": any(not levels and v not in table.left_out for v, levels in columns),
        "has_pag": any(rival.graph and rival.graph.kind == "pag" for rival in study.rivals),
        "gappy": [name for name in gap_counts(table) if name in study.variables],
        "faintest_link": _faintest_link(study),
    }


def _faintest_link(study: Study) -> float | None:
    """About the smallest partial correlation that earns an edge, in a continuous table."""
    params, rows = study.result.metadata["params"], study.table.rows
    if any(study.table.levels):
        return None
    if params.get("lambda_value"):
        bar = params["lambda_value"] * math.log(rows) + (params.get("edge_cost") or 0)
    elif params.get("indep_test") == "fisherz":
        bar = NormalDist().inv_cdf(max(params["alpha"] / 2, 1e-300)) ** 2
    else:
        return None
    return math.sqrt(-math.expm1(-bar / rows))
