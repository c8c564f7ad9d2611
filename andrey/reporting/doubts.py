"""The assumptions that the data speak against, for the summary and for their own section."""

from typing import TYPE_CHECKING, Any, NamedTuple

from andrey.analysis.checking.curvature import curved_edges
from andrey.graphs.marks import Edge
from andrey.notes import Topic

if TYPE_CHECKING:
    from andrey.reporting.study import Study


class Doubts(NamedTuple):
    """Each holds its grounds, and is empty if there are none."""

    fit: bool
    model: list[str]
    confounded: list[Edge]  # the pairs that this graph, or another method's, gives a hidden cause
    bends: list[Any]
    edges_examined: int  # for bends
    skewed: tuple[str, ...]
    outliers: list[str]
    gaussian: list[str]
    rows: list[str]
    knowledge: bool


def doubts_of(study: "Study") -> Doubts:
    check, findings = study.check, study.table.findings
    pags = [study.shown.shown_edges()] if study.allows_hidden else []
    pags += [r.graph.edges() for r in study.rivals if r.graph and r.graph.kind == "pag"]
    bends, examined = curved_edges(study.graph, study.table)
    return Doubts(
        fit=bool(check and not check.passed),
        model=study.notes_on(Topic.MODEL) if study.model else [],
        confounded=[edge for edges in pags[:1] for edge in edges if edge.mark == "<->"],
        bends=bends,
        edges_examined=examined,
        skewed=findings.skewed if findings else (),
        outliers=study.notes_on(Topic.OUTLIERS),
        gaussian=study.notes_on(Topic.GAUSSIAN_NOISE),
        rows=study.notes_on(Topic.DEPENDENT_ROWS),
        knowledge=bool(check and check.contradictions),
    )
