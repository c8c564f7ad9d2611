"""Counting the edges of many graphs, and the graph that most of them agree on."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from andrey.graphs.marks import ARROW, CIRCLE, ENDS, SYMBOL_OF_ENDS, TAIL, Edge
from andrey.graphs.structure import GraphStructure

STABLE = 0.9  # the share of resamples from which an edge is called stable


class Refit(NamedTuple):
    """The graph of one resample. Its marks are kept sparse, since hundreds of these are held."""

    number: int
    kind: str
    cells: np.ndarray  # flat positions in the matrix of marks
    marks: np.ndarray

    def graph(self, labels: tuple[str, ...]) -> GraphStructure:
        matrix = np.zeros((len(labels),) * 2, np.int8)
        matrix.flat[self.cells] = self.marks
        return GraphStructure(matrix, self.kind, labels)


class Resampled(NamedTuple):
    """The graphs of a bootstrap, and what identifies the rows that each was fitted to."""

    refits: tuple[Refit, ...]  # one for each resample that could be fitted
    seed: int
    fingerprint: int


class EdgeFrequency(NamedTuple):
    """Shares of the resamples, for one pair of variables."""

    source: str
    mark: str | None  # in the graph of the whole table; None if that lacks the edge
    target: str
    adjacency: float
    marks: Mapping[str, float]  # each form, read from source to target, commonest first

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "EdgeFrequency":
        return cls(**{**record, "marks": MappingProxyType(record["marks"])})


def count_edges(refits: Sequence[Refit], whole: GraphStructure) -> list[dict[str, Any]]:
    """The fields of an `EdgeFrequency` for each pair that any graph joins, commonest first."""
    labels, d = whole.labels, len(whole.labels)
    in_whole = {(a, b): mark for a, mark, b in whole.edges()}
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for refit in refits:
        rows, columns = np.divmod(refit.cells, d)
        far = refit.marks[np.searchsorted(refit.cells, columns * d + rows)]
        for i, j, *ends in np.column_stack([rows, columns, refit.marks, far]).tolist():
            counts[labels[i], labels[j]][SYMBOL_OF_ENDS[ends[0], ends[1]]] += 1
    others = [(a, b) for a, b in counts if a < b and not {(a, b), (b, a)} & in_whole.keys()]

    records: list[dict[str, Any]] = []
    for a, b in [*in_whole, *others]:
        forms = sorted(counts[a, b].items(), key=lambda item: (-item[1], item[0]))
        marks = {form: count / len(refits) for form, count in forms}
        share = counts[a, b].total() / len(refits)
        fields = a, in_whole.get((a, b)), b, share, marks
        records.append(dict(zip(EdgeFrequency._fields, fields, strict=True)))
    return sorted(records, key=lambda r: (-r["adjacency"], sorted((r["source"], r["target"]))))


def consensus_graph(
    edges: Sequence[EdgeFrequency], like: GraphStructure, threshold: float
) -> GraphStructure:
    """The pairs joined at least so often, with the marks that most of their edges have."""
    kind, blank = ("pag", "o-o") if like.kind in ("mag", "pag") else ("pdag", "---")
    kept = [edge for edge in edges if edge.adjacency >= threshold]
    kept.sort(key=lambda edge: -max(edge.marks.values()))

    def graph(forms: list[str], kind: str) -> GraphStructure:
        forms = forms + [blank] * (len(kept) - len(forms))
        marked = [Edge(e.source, form, e.target) for e, form in zip(kept, forms, strict=True)]
        return GraphStructure.from_edges(marked, kind=kind, labels=like.labels, validate=False)

    forms = [_majority_form(edge, kind) for edge in kept]
    if graph(forms, kind).defect:
        # Majorities from different graphs can close a cycle. Its least common arrow gives way.
        for k in range(len(forms)):
            if graph(forms[: k + 1], kind).defect:
                forms[k] = blank
    return graph(forms, kind) if graph(forms, like.kind).defect else graph(forms, like.kind)


def _majority_form(edge: EdgeFrequency, kind: str) -> str:
    def majority(side: int) -> int:
        shares: dict[int, float] = defaultdict(float)
        for form, share in edge.marks.items():
            shares[ENDS[form][side]] += share
        most = (mark for mark, share in shares.items() if share > edge.adjacency / 2 + 1e-9)
        return next(most, CIRCLE if kind == "pag" else TAIL)

    ends = majority(0), majority(1)
    # A tail facing no arrowhead would claim selection, which no majority may have found.
    is_claim = kind == "pag" and TAIL in ends and ARROW not in ends
    is_found = edge.marks.get(SYMBOL_OF_ENDS[ends], 0) > edge.adjacency / 2
    return "o-o" if is_claim and not is_found else SYMBOL_OF_ENDS[ends]
