"""Running the method of a result again on halves of its rows."""

import math
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from andrey.analysis.inputs import claimed
from andrey.analysis.plan import Plan, plan_of
from andrey.analysis.stability.halves import Halves
from andrey.data.audit.roles import unusable_columns
from andrey.errors import InputError
from andrey.graphs.frequencies import Refit
from andrey.graphs.marks import NONE
from andrey.methods.registry import METHODS
from andrey.result import StructureOutput
from andrey.tables.checks import require_rows
from andrey.tables.profile import profile_of
from andrey.tables.table import Table
from andrey.workers import Worker, run_team

# An edge's evidence halves with the rows, so the bar does too. An edge that just clears the whole
# table's bar is then found in half of the halves, and not lost in nearly all.
_BAR = 0.5
_LOOSEST_ALPHA = 0.2


class Refitter:
    """All that a thread or another machine needs. Not a dataclass, which Dask would take apart."""

    def __init__(self, result: StructureOutput, table: Table, seed: int) -> None:
        self.table, self.halves = table, Halves.of(table, seed)
        self.method, self.params = _settings_for_a_half(plan_of(result), table.effective_rows)

    def fit(self, number: int) -> Refit | str:
        """The graph of that half, or why it has none."""
        method = METHODS[self.method]
        own = {"threads": 1, "seed": (self.halves.seed + number) % 2**63}
        params = self.params | method.taken(own)
        try:
            graph = claimed(method.load()(self._half(number), **params))
        except InputError as error:
            return str(error)
        marks = graph.to_numpy().ravel()
        cells = np.flatnonzero(marks != NONE)
        return Refit(number, graph.kind, cells, marks[cells])

    def _half(self, number: int) -> Table:
        """It is not audited again, but a column may have too few values left in it."""
        half = self.table.take_rows(self.halves.rows(number))
        half = replace(half, lags=half.lags or 0)  # or its rows might be taken for a series
        require_rows(half)
        unusable = unusable_columns(half, profile_of(half), range(len(half.names)))
        return half.with_columns(dict.fromkeys(unusable, (0.0, None)))


def refit_on_threads(refitter: Refitter, resamples: int, threads: int) -> list[Refit | str]:
    found: dict[int, Refit | str] = {}
    numbers = iter(range(resamples))

    def task(worker: Worker) -> None:
        while not worker.stop[0] and (number := next(numbers, None)) is not None:
            found[number] = refitter.fit(number)
            worker.done[0] += 1

    run_team(
        task, min(threads, resamples), lambda done: progress_line(done, resamples), total=resamples
    )
    return [found[number] for number in range(resamples)]


def progress_line(done: int, resamples: int) -> str:
    return f"Resampling: {done:,} of {resamples:,} halves are fitted"


def _settings_for_a_half(plan: Plan, rows: int) -> tuple[str, dict[str, Any]]:
    """The chosen settings, with the bar for an edge lowered, but not down to the noise."""
    if (method := plan.method) is None:
        raise InputError("Resampling runs the method again, but this graph records no method.")
    if plan.chosen.get("indep_test") == "custom":
        raise InputError("A test of your own does not read the table, so it cannot be resampled.")
    recorded = plan.chosen | dict(method.for_halves) | {"knowledge": plan.knowledge}
    params = method.taken({key: value for key, value in recorded.items() if value is not None})
    method.check(params)
    if params.get("outliers") == "drop" and plan.series is None:
        params["outliers"] = "keep"  # the whole table's are out before it is halved

    if "lambda_value" in params:
        lowered = _BAR * params["lambda_value"] * math.log(rows) / math.log(max(rows // 2, 2))
        params["lambda_value"] = max(lowered, min(params["lambda_value"], 1.0))
    if "edge_cost" in params:
        params["edge_cost"] *= _BAR
    if "alpha" in params and "indep_test" in method.keywords():
        critical = NormalDist().inv_cdf(max(params["alpha"] / 2, 1e-300)) * math.sqrt(_BAR)
        raised = math.erfc(-critical / math.sqrt(2))
        params["alpha"] = min(raised, max(params["alpha"], _LOOSEST_ALPHA))
    return method.name, params
