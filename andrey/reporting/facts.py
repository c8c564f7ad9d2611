"""A study, arranged as the report's templates read it. They hold all of the wording."""

from typing import Any, NamedTuple

from andrey.analysis.checking.curvature import curved_edges
from andrey.analysis.checking.result import Evidence
from andrey.analysis.checking.rivals import MAX_DEPTH, disputes
from andrey.analysis.effects.result import Contrast, Effect
from andrey.analysis.plan import plan_of
from andrey.data.inspection import inspect
from andrey.graphs.frequencies import STABLE, EdgeFrequency
from andrey.graphs.marks import MIRROR, Edge
from andrey.knowledge import FORBIDDEN
from andrey.listing import MEANINGS
from andrey.notes import Topic
from andrey.reporting.study import MOST_CAUSES, Study

_NEAR_MISS = 0.5


class Link(NamedTuple):
    """All that is known of one edge."""

    id: str  # of its group in the picture
    edge: Edge
    evidence: Evidence | None
    weight: float | None
    found: float | None  # shares of the resamples: with an edge, with this one, with its reverse
    same: float | None
    opposite: float | None
    objections: list[tuple[str, str]]  # other methods and their verdicts
    is_curved: bool
    is_dictated: bool  # the knowledge forbids the reverse

    @property
    def strength(self) -> float:
        """The test statistic in standard deviations, which compares where p-values underflow."""
        if (test := self.evidence) is None or not test.dof:
            return 0.0
        return (test.statistic - test.dof) / (2 * test.dof) ** 0.5


def facts_of(study: Study) -> dict[str, Any]:
    graph, result, check = study.graph, study.result, study.check
    fitted = [(rival.method, rival.graph) for rival in study.rivals if rival.graph]
    contested = disputes(graph, [other for _, other in fitted])
    objections = {
        edge: [
            (m, v)
            for (m, _), v in zip(fitted, verdicts, strict=True)
            if v not in ("agrees", "open")
        ]
        for edge, verdicts in contested
    }
    bends, examined = curved_edges(graph, study.table)
    links = _links(study, objections, {bend.edge for bend in bends})
    inspection = inspect(study.data)
    linked = {name for link in links for name in link.edge[::2]}
    left_out = [c.name for c in inspection.columns if c.type not in ("continuous", "categorical")]
    notes = list(result.metadata["notes"])  # a search repeats the audit's, and may add to them
    notes += [note for note in inspection.notes if not any(note in other for other in notes)]
    allows_hidden = graph.kind in ("mag", "pag")
    pag = graph if allows_hidden else next((g for _, g in fitted if g.kind == "pag"), None)
    return {
        "study": study,
        "graph": graph,
        "metadata": result.metadata,
        "method": plan_of(result).method,
        "rows": study.table.rows,
        "has_rows": len(study.table.values) > 0,
        "allows_hidden": allows_hidden,
        "links": links,
        "meanings": {
            m: text
            for m, text in MEANINGS[graph.kind].items()
            if any(k.edge.mark == m for k in links)
        },
        "alone": [name for name in graph.labels if name not in linked and name not in left_out],
        "left_out": left_out,
        "stability": result.metadata.get("stability"),
        "stable": STABLE,
        "near_misses": [e for e in _frequencies(study) if not e.mark and e.adjacency >= _NEAR_MISS],
        "check": check,
        "inspection": inspection,
        "notes": notes,
        "dependent_rows": _notes_on(study, Topic.DEPENDENT_ROWS),
        "gaussian_noise": _notes_on(study, Topic.GAUSSIAN_NOISE),
        "skewed": study.table.findings.skewed if study.table.findings else (),
        "outliers": _notes_on(study, Topic.OUTLIERS),
        "sized_effects": _sized_effects(study),
        "most_causes": MOST_CAUSES,
        "bends": bends,
        "edges_examined": examined,
        "pag": pag,
        "confounded": [edge for edge in pag.edges() if edge.mark == "<->"] if pag else [],
        "rival_names": [method for method, _ in fitted],
        "rival_depth": MAX_DEPTH,
        "disputes": contested,
    }


def _notes_on(study: Study, topic: Topic) -> list[str]:
    notes = zip(study.result.metadata["notes"], study.result.metadata["note_facts"], strict=True)
    return [words for words, facts in notes if facts["topic"] == topic]


def _links(study: Study, objections: dict[Edge, Any], curved: set[Edge]) -> list[Link]:
    """The most stable first, and then the strongest."""
    evidence = {
        frozenset((e.source, e.target)): e for e in (study.check.edges if study.check else ())
    }
    frequencies = {(e.source, e.target): e for e in _frequencies(study)}
    weights = study.result.edge_weights()
    forbidden = _forbidden_reversals(study)
    links = []
    for k, edge in enumerate(study.graph.edges()):
        a, mark, b = edge
        shares: tuple[float | None, ...] = (None, None, None)
        if often := frequencies.get((a, b)):
            opposite = often.marks.get(MIRROR[mark], 0.0) if mark in ("-->", "o->") else None
            shares = often.adjacency, often.marks.get(mark, 0.0), opposite
        found, same, reverse = shares
        links.append(
            Link(
                f"e{k}",
                edge,
                evidence.get(frozenset((a, b))),
                weights.get((a, b)),
                found,
                same,
                reverse,
                objections.get(edge, []),
                edge in curved,
                mark in ("-->", "o->") and (b, a) in forbidden,
            )
        )
    return sorted(links, key=lambda link: (-(link.found or 0), -link.strength))


def _sized_effects(study: Study) -> list[tuple[Effect, Contrast]]:
    """Those that one sentence can put a size on. The ones whose interval excludes 0 come first."""
    found = []
    for effect in study.effects:
        for contrast in effect.contrasts:
            if contrast.interval and all(estimate.has_path for estimate in contrast.estimates):
                low, high = contrast.interval
                found.append(((low <= 0 <= high, low < 0 < high), (effect, contrast)))
    return [pair for _, pair in sorted(found, key=lambda entry: entry[0])]


def _forbidden_reversals(study: Study) -> set[tuple[str, str]]:
    if (known := plan_of(study.result).knowledge) is None:
        return set()
    rules = known.rules(study.graph.labels)
    index = {name: j for j, name in enumerate(study.graph.labels)}
    return {(b, a) for a, _, b in study.graph.edges() if rules[index[b], index[a]] == FORBIDDEN}


def _frequencies(study: Study) -> tuple[EdgeFrequency, ...]:
    return study.result.edges if study.result.resampled else ()
