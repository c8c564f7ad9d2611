"""Every analysis behind a report. One that cannot be made leaves its reason, and the rest go on."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from statistics import NormalDist
from typing import Any, TypeVar

from andrey.analysis.checking.graph import check
from andrey.analysis.checking.result import GraphCheck
from andrey.analysis.checking.rivals import Rival, fit_rivals
from andrey.analysis.effects.result import Effect
from andrey.analysis.effects.total import effect
from andrey.analysis.inputs import claimed, graph_and_audited_table
from andrey.analysis.stability.bootstrap import bootstrap, default_resamples
from andrey.errors import InputError
from andrey.graphs.cycles import reach
from andrey.graphs.marks import ARROW
from andrey.graphs.mixed import to_mixed
from andrey.graphs.structure import GraphStructure
from andrey.messages import say
from andrey.result import StructureOutput
from andrey.tables.table import Table

MOST_CAUSES = 20
Found = TypeVar("Found")


@dataclass
class Study:
    data: Table  # as it was given
    result: StructureOutput
    outcome: str | None
    check: GraphCheck | None = None
    rivals: list[Rival] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)  # all that may bear on the outcome
    effects: list[Effect] = field(default_factory=list)
    omissions: dict[str, list[str]] = field(default_factory=dict)  # reasons, by analysis

    def __post_init__(self) -> None:
        self.graph = claimed(self.result)
        self.table = graph_and_audited_table(self.result, self.data)[1]
        if role := self.table.left_out.get(self.outcome or ""):
            raise InputError(f"The outcome {self.outcome!r} is kept out of the search: {role}.")

    def resample(self, resamples: int | None, scheduler: Any, **shared: Any) -> None:
        """What the user asked for by number or by scheduler must work, or stop the report."""
        count = default_resamples(self.table) if resamples is None else resamples

        def run() -> StructureOutput:
            say(f"Refitting to {count} halves of the rows.")
            return bootstrap(self.result, self.data, resamples=count, scheduler=scheduler, **shared)

        if resamples is None and scheduler is None:
            self.result = self._attempt("stability", run) or self.result
        elif count:
            self.result = run()

    def examine(self, **shared: Any) -> None:
        say("Testing the graph against the data.")
        self.check = self._attempt("check", lambda: check(self.result, self.data))
        self.rivals = fit_rivals(self.table, self.result.metadata["algorithm"], **shared)
        if (outcome := self.outcome) is None:
            return
        say(f"Estimating the effects on {outcome!r}.")
        self.causes = possible_causes(self.graph, outcome)
        halves = None if self.result.resampled else 0  # those that it has, and no others
        for cause in self.causes[:MOST_CAUSES]:
            ask = partial(
                effect, self.result, self.data, cause=cause, outcome=outcome, bootstrap=halves
            )
            if found := self._attempt("effects", ask):
                self.effects.append(found)

    @property
    def faintest_link(self) -> float | None:
        """About the smallest partial correlation that earns an edge, in a continuous table."""
        params, rows = self.result.metadata["params"], self.table.rows
        if any(self.table.levels):
            return None
        if params.get("lambda_value"):
            bar = params["lambda_value"] * math.log(rows) + (params.get("edge_cost") or 0)
        elif params.get("indep_test") == "fisherz":
            bar = NormalDist().inv_cdf(max(params["alpha"] / 2, 1e-300)) ** 2
        else:
            return None
        return math.sqrt(-math.expm1(-bar / rows))

    def _attempt(self, name: str, analysis: Callable[[], Found]) -> Found | None:
        try:
            return analysis()
        except InputError as error:
            if str(error) not in (reasons := self.omissions.setdefault(name, [])):
                reasons.append(str(error))
                say(f"Note: Left out of the report: {error}")
            return None


def possible_causes(graph: GraphStructure, outcome: str) -> list[str]:
    """The nodes with a path to the outcome that no arrowhead opposes, the nearest first."""
    m, y = to_mixed(graph.to_numpy()), graph.labels.index(outcome)
    distance = {y: 0}

    def upwards(v: int) -> list[int]:
        found = [u for u in m[v] if m[u][v] != ARROW]
        distance.update({u: distance[v] + 1 for u in found if u not in distance})
        return found

    ranked = sorted((distance[v], graph.labels[v]) for v in reach([y], upwards) - {y})
    return [name for _, name in ranked]
