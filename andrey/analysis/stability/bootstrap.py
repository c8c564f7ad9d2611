"""How often each edge is found again when the method sees other rows."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from andrey.analysis.inputs import claimed, graph_and_audited_table, require_observations
from andrey.analysis.settings import check_resamples, check_share
from andrey.analysis.stability.cluster import refit_on_cluster
from andrey.analysis.stability.frequencies import (
    MIRROR,
    EdgeFrequency,
    consensus_graph,
    count_edges,
)
from andrey.analysis.stability.halves import Halves
from andrey.analysis.stability.refits import Refit, Refitter, refit_on_threads
from andrey.cluster import connected
from andrey.data.selection import select
from andrey.errors import InputError, printable, quoted, suggestion
from andrey.graphs.formats import to_document
from andrey.graphs.structure import GraphStructure
from andrey.methods.registry import find_method, fit
from andrey.parameters import COLUMN_KEYWORDS, check_parameters
from andrey.result import StructureOutput, percent
from andrey.workers import thread_budget

STABLE = 0.9
_WORTH_PRINTING = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Stability(StructureOutput):
    """The result for the whole table, with the frequencies in `metadata["stability"]`."""

    halves: Halves
    refits: tuple[Refit, ...]  # one for each resample that could be fitted

    @cached_property
    def edges(self) -> tuple[EdgeFrequency, ...]:
        """Every pair that the graph or any resample joins, the most often joined first."""
        return tuple(map(EdgeFrequency.from_dict, self.metadata["stability"]["edges"]))

    def frequency(self, a: str, b: str, mark: str | None = None) -> float:
        """The share of the resamples that join `a` and `b`, or that have the edge `a mark b`."""
        labels = self.structure.labels
        for name in (a, b):
            if name not in labels:
                raise InputError(f"The graph has no node {name!r}{suggestion(name, labels)}.")
        if mark is not None and mark not in MIRROR:
            raise InputError(f"mark must be one of {quoted(MIRROR, 9)}, not {mark!r}.")
        if (edge := self._by_pair.get(frozenset((a, b)))) is None:
            return 0.0
        if mark is None:
            return edge.adjacency
        return edge.marks.get(mark if edge.source == a else MIRROR[mark], 0.0)

    def consensus(self, threshold: float = 0.5) -> GraphStructure:
        """The pairs joined at least so often. A mark needs a majority of their edges."""
        check_share(threshold=threshold, may_be_one=True)
        return consensus_graph(self.edges, self.structure, threshold)

    def to_dict(self) -> dict[str, Any]:
        return to_document(self.structure, self.metadata)

    def describe(self) -> str:
        shown = [e for e in self.edges if e.mark or e.adjacency >= _WORTH_PRINTING]
        names = [f"{printable(e.source)} {e.mark or '...'} {printable(e.target)}" for e in shown]
        width = min(60, max(map(len, names), default=0))
        lines = [super().describe(), "", f"Stability in {len(self.refits)} halves of the rows:"]
        for name, edge in zip(names, shown, strict=True):
            forms = ", ".join(f"{form} {percent(share)}" for form, share in edge.marks.items())
            lines.append(f"  {name:<{width}}  joined {percent(edge.adjacency):>4}  {forms}")
        own = [edge for edge in shown if edge.mark]
        stable = sum(edge.adjacency >= STABLE for edge in own)
        lines += ["", f"{stable} of the {len(own)} edges are found in {STABLE:.0%} or more."]
        if len(own) < len(shown):
            lines.append("a ... b: the graph lacks this edge, but most halves have it.")
        return "\n".join(lines)

    @cached_property
    def _by_pair(self) -> dict[frozenset[str], EdgeFrequency]:
        return {frozenset((edge.source, edge.target)): edge for edge in self.edges}

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        fields = self.structure, self.weighted_adjacency, self.metadata, self.halves, self.refits
        return Stability, fields


def bootstrap(
    first: Any,
    /,
    data: Any = None,
    *,
    resamples: int = 200,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Any = None,
    **fit_keywords: Any,
) -> Stability:
    """Fit a graph to random halves of the rows, and count how often each edge and mark is found.

    `bootstrap(data, method=..., ...)` takes the keywords of `andrey.fit`, and fits the whole table
    first. `bootstrap(result, data)` resamples with the method and settings that a result records.

    scheduler: a Dask scheduler's address, or a client. The result is that of local threads.
    """
    check_parameters(seed=seed, threads=threads)
    check_resamples(resamples)
    is_result = isinstance(first, StructureOutput)
    if is_result == (data is None) or (is_result and fit_keywords):
        raise InputError(
            "Call bootstrap(data, ...) with the keywords of andrey.fit, or "
            "bootstrap(result, data) with a result that a method returned and none of them."
        )
    choice = {key: fit_keywords.pop(key) for key in COLUMN_KEYWORDS if key in fit_keywords}
    check_parameters(**choice)
    data = select(data if is_result else first, **choice)
    require_observations(data, "Resampling")

    with nullcontext() if scheduler is None else connected(scheduler) as client:
        result = first if is_result else _fit_whole(data, fit_keywords, seed=seed, threads=threads)
        refitter = Refitter(result, graph_and_audited_table(result, data)[1], seed)
        if client is None:
            outcomes = refit_on_threads(refitter, resamples, thread_budget(threads))
        else:
            outcomes = refit_on_cluster(refitter, resamples, client)
    return _summarise(result, refitter, outcomes)


def _fit_whole(data: Any, keywords: dict[str, Any], **shared: Any) -> StructureOutput:
    method = find_method(keywords.get("method"), keywords.get("hidden", False))
    return fit(data, **keywords, **{k: v for k, v in shared.items() if k in method.keywords()})


def _summarise(
    result: StructureOutput, refitter: Refitter, outcomes: list[Refit | str]
) -> Stability:
    refits = tuple(outcome for outcome in outcomes if not isinstance(outcome, str))
    reasons = Counter(outcome for outcome in outcomes if isinstance(outcome, str))
    notes = list(result.metadata.get("notes", []))
    if reasons:
        failure = (
            f"{reasons.total()} of {len(outcomes)} halves of the rows could not be fitted. "
            f"The commonest reason: {reasons.most_common(1)[0][0]}"
        )
        if reasons.total() > len(refits):
            raise InputError(failure)
        notes.append(f"{failure} Frequencies are shares of the other {len(refits)}.")
    summary = {
        "resamples": len(outcomes),
        "fitted": len(refits),
        "failures": dict(reasons.most_common()),
        "rows": refitter.table.rows // 2,
        "seed": int(refitter.halves.seed),
        "method": refitter.method,
        "params": {k: v for k, v in refitter.params.items() if k not in ("knowledge", "seed")},
        "edges": count_edges(refits, claimed(result)),
    }
    metadata = result.metadata | {"notes": notes, "stability": summary}
    return Stability(result.structure, result.weighted_adjacency, metadata, refitter.halves, refits)
