"""What all the effects in one graph and table share, so that a report prepares it once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from andrey.analysis.checking.graph import MOST_VARIABLES, check
from andrey.analysis.checking.result import Evidence
from andrey.analysis.effects.adjustment import Members
from andrey.analysis.effects.directions import as_shown
from andrey.analysis.inputs import claimed, graph_and_audited_table, searched_rows
from andrey.analysis.plan import plan_of
from andrey.analysis.stability.bootstrap import bootstrap, default_resamples
from andrey.analysis.stability.halves import Halves
from andrey.data.ranks import in_own_units
from andrey.errors import InputError
from andrey.graphs.frequencies import Refit
from andrey.graphs.mixed import Mixed
from andrey.methods.blind import extendable
from andrey.result import GraphLike, StructureOutput, as_result

_CERTAIN = "This takes the graph's links as certain."


class Reruns(NamedTuple):
    """The graphs of halves of the rows."""

    graphs: list[tuple[Members, int]]  # each different one, and how many halves have it
    total: int  # with the halves that could not be fitted
    notes: tuple[str, ...] = ()


class Grounds:
    """A graph with its table. The costly parts are made when an effect first needs them."""

    def __init__(
        self,
        graph: GraphLike,
        data: Any,
        resamples: int | None,
        *,
        also: Sequence[str] = (),
        **resampling: Any,
    ) -> None:
        """`also` are columns beyond the graph's, and `resampling` keywords of `bootstrap`."""
        self.result, self.graph, self.plan = as_result(graph), claimed(graph), plan_of(graph)
        self._data, self._resamples, self._resampling = data, resamples, resampling
        whole = graph_and_audited_table(graph, data, also=also)[1]
        self._whole, self._searched = whole, searched_rows(whole, self.plan)
        self.table = in_own_units(self._searched)
        self.outliers = whole.rows - self._searched.rows

    @property
    def allows_hidden(self) -> bool:
        return self.graph.kind in ("mag", "pag")

    @cached_property
    def members(self) -> Members:
        """Any edge that has to be directed for this stays open in `shown`."""
        return Members(extendable(self.graph, self._searched))

    @cached_property
    def shown(self) -> Mixed:
        return as_shown(self.result, self.graph, self.plan.knowledge)

    @cached_property
    def violations(self) -> tuple[Evidence, ...]:
        """Of a PAG that is small enough to be tested."""
        if self.graph.kind != "pag" or len(self.graph.labels) > MOST_VARIABLES:
            return ()
        return check(self.result, self._whole).violations

    @cached_property
    def reruns(self) -> Reruns:
        """There may be none, and then a note says so."""
        result, count = self.result, self._resamples
        if count is None and (own := result.resampled):
            if Halves.of(self._searched, own.seed).fingerprint != own.fingerprint:
                raise InputError(
                    "These are not the data that were resampled. Run the bootstrap again."
                )
            return self._reruns_of(result)
        if count == 0 or self.plan.method is None:
            return Reruns([], 0, (_CERTAIN,))
        resamples = count or default_resamples(self._whole, result)
        try:
            result = bootstrap(result, self._data, resamples=resamples, **self._resampling)
        except InputError as error:
            if count or self._resampling.get("scheduler") is not None:
                raise
            return Reruns([], 0, (f"{_CERTAIN} {error}",))
        return self._reruns_of(result)

    def _reruns_of(self, result: StructureOutput) -> Reruns:
        assert result.resampled is not None
        alike: dict[bytes, list[Refit]] = {}
        for refit in result.resampled.refits:
            alike.setdefault(refit.cells.tobytes() + refit.marks.tobytes(), []).append(refit)
        graphs = [
            (Members(extendable(refits[0].graph(self.graph.labels), self.table)), len(refits))
            for refits in alike.values()
        ]
        return Reruns(graphs, result.metadata["stability"]["resamples"])
