"""A result as text: its edges, what their marks mean, and what its analyses found."""

from collections.abc import Mapping, Sequence
from typing import Any

from andrey.advice import is_command, option
from andrey.errors import printable
from andrey.graphs.formats.content import PerEdge
from andrey.graphs.frequencies import STABLE, EdgeFrequency
from andrey.graphs.lags import links_of, past_of, series_names, split_name, summary_of
from andrey.graphs.marks import Edge
from andrey.graphs.roles import ROLES, having, roles_in
from andrey.graphs.structure import GraphStructure
from andrey.graphs.targets import environments_in
from andrey.knowledge import from_stored
from andrey.knowledge.questions import open_questions

_ASSUMPTION = "if no common cause is unmeasured"
MEANINGS = {
    "dag": {"-->": f"a is a direct cause of b, {_ASSUMPTION}"},
    "cpdag": {
        "-->": f"a is a direct cause of b, {_ASSUMPTION}",
        "---": f"one is a direct cause of the other, {_ASSUMPTION}; the data cannot tell which",
    },
    "pag": {
        "-->": "a is a cause of b, perhaps an indirect one. Ruled out: b causes a",
        "<->": "they share an unmeasured cause. Ruled out: either causes the other",
        "o->": "a causes b, or they share an unmeasured cause, or both. Ruled out: b causes a",
        "o-o": "either causes the other, or they share an unmeasured cause. Nothing is ruled out",
        "o--": "b is a cause of a, or of which rows were selected",
        "---": "both bear on which rows were selected",
    },
}
MEANINGS["mag"] = MEANINGS["pag"]
MEANINGS["pdag"] = MEANINGS["cpdag"]

_GROUNDS = {
    "curve": "by its curve",
    "spread": "by the spread of its noise",
    "noise": "by the shape of its noise",
    "experiment": "by the experiments",
}
SURE = 0.9  # the confidence from which a link or an arrow is stated
_WHOLE = 0.995  # of a link's confidence: the only doubt about the arrow is then the link's
_LEANS = 0.55  # the share of a link's confidence that its arrow must have
_MOST_ENVIRONMENTS = 30
_WORTH_PRINTING = 0.5  # the share of resamples, for a pair that the graph lacks


def shown_edges(graph: GraphStructure, attributes: Mapping[str, PerEdge]) -> list[Edge]:
    direction = attributes.get("direction", {})
    blank = "o-o" if graph.kind in ("mag", "pag") else "---"
    return [
        Edge(a, blank if direction.get((a, b), 1.0) < SURE and not _is_lagged(a) else mark, b)
        for a, mark, b in graph.edges()
    ]


def _is_lagged(source: str) -> bool:
    """Such an edge may be unsure, but never its direction."""
    return split_name(source)[1] > 0


def edge_lines(
    graph: GraphStructure, attributes: Mapping[str, PerEdge], metadata: dict[str, Any]
) -> list[str]:
    edges = shown_edges(graph, attributes)
    kind = "Graph with feedback" if metadata.get("feedback") else graph.kind.upper()
    lines = [f"{kind}: {len(graph.labels)} variables, {_edges(len(edges))}", ""]
    listed, own_past = list(zip(edges, graph.edges(), strict=True)), []
    if past_of(graph.labels):
        listed, own_past = [listed[k] for k in _between_series(graph)], _own_past_lines(graph)
        count = len(series_names(graph.labels))
        lines[0] = f"Graph with lags: {count} series, {_edges(len(listed))} between them"
    left, right = (min(40, max((len(printable(e[k])) for e in edges), default=0)) for k in (0, 2))
    for (a, mark, b), best in listed:
        remark = remark_on(best, attributes)
        lines.append(f"  {printable(a):>{left}} {mark} {printable(b):<{right}}  {remark}".rstrip())
    linked = {split_name(name)[0] for (a, _, b), _ in listed for name in (a, b)}
    if alone := [printable(name) for name in series_names(graph.labels) if name not in linked]:
        lines.append(f"  No edges{' to others' * bool(own_past)}: {', '.join(alone)}")
    lines += own_past
    roles = roles_in(metadata)
    for role in ROLES:
        if names := having(roles, role):
            lines.append(f"  {role.capitalize()}: {', '.join(map(printable, names))}")
    used = {edge.mark for edge in edges}
    lines += ["", *(f"a {m} b: {text}." for m, text in MEANINGS[graph.kind].items() if m in used)]
    if any(_is_lagged(edge.source) for edge, _ in listed):
        lines.append("a[t-2]: a, two steps earlier. An edge without that is within one step.")
    if edges != graph.edges():
        lines.append(
            f"leans: the best estimate of a direction, with a confidence under {SURE:.0%}."
        )
    return lines


def _between_series(graph: GraphStructure) -> list[int]:
    """The places of the edges that join two series, by source, target and lag."""
    place = {name: k for k, name in enumerate(series_names(graph.labels))}
    keys = [(place[link.source], place[link.target], link.lag) for link in links_of(graph)]
    return sorted((k for k, key in enumerate(keys) if key[0] != key[1]), key=keys.__getitem__)


def _own_past_lines(graph: GraphStructure) -> list[str]:
    lags = {e.source: e.lags for e in summary_of(graph) if e.source == e.target}
    own = [
        f"{printable(name)} ({', '.join(map(str, lags[name]))})"
        for name in series_names(graph.labels)
        if name in lags
    ]
    return [f"  Own past, at these lags: {', '.join(own)}"] if own else []


def _edges(count: int) -> str:
    return f"{count} edge{'s' * (count != 1)}"


def remark_on(edge: Edge, attributes: Mapping[str, PerEdge]) -> str:
    link, direction, grounds = (
        attributes.get(key, {}).get(edge[::2]) for key in ("link", "direction", "grounds")
    )
    remarks = []
    if isinstance(link, float) and link < SURE:
        remarks.append(f"link {percent(link)}")
    if isinstance(direction, float) and direction < SURE and not _is_lagged(edge.source):
        remarks.append(leaning(edge.mark, direction, link if isinstance(link, float) else 1.0))
    elif grounds in _GROUNDS:
        remarks.append(_GROUNDS[grounds])
    return "; ".join(remarks)


def leaning(mark: str, direction: float, link: float) -> str:
    """For an unsure arrow."""
    if not has_leaning(direction, link):
        return "no clear leaning"
    if direction >= _WHOLE * link:  # as where the knowledge allows no other direction
        return f"{mark} if there is one"
    return f"leans {mark} {percent(direction)}"


def has_leaning(direction: float, link: float) -> bool:
    """The best graph can have an arrow that most plausible graphs do not."""
    return direction >= _LEANS * link


def unchecked_lines(
    graph: GraphStructure, attributes: Mapping[str, PerEdge], metadata: dict[str, Any]
) -> list[str]:
    """For the arrows of a method that gives no confidences."""
    is_checked = {"link", "stability"} & attributes.keys() or "algorithm" not in metadata
    if is_checked or not any(">" in edge.mark for edge in graph.edges()):
        return []
    how = option("bootstrap", 200) if is_command() else "andrey.bootstrap"
    return [
        "These arrows are unchecked, and some may be chance. The default method gives each a "
        f"confidence, and {how} says how often each is found again."
    ]


def question_lines(
    graph: GraphStructure, attributes: Mapping[str, PerEdge], metadata: dict[str, Any]
) -> list[str]:
    """For a result with confidences that leaves directions open."""
    if "link" not in attributes or past_of(graph.labels):
        return []
    stored = metadata.get("params", {}).get("knowledge")
    knowledge = from_stored(stored) if stored else None
    if not (questions := open_questions(graph, shown_edges(graph, attributes), knowledge)):
        return []
    lines = ["", "What you know would settle more directions:"]
    for name, if_first, if_last in questions:
        # An option that is given twice keeps only its last value.
        first, last = (
            printable(option(end, [*getattr(knowledge, end, ()), name]))
            for end in ("first", "last")
        )
        asked = "before the other columns, or after them"
        answers = f"Before: {first} settles up to {if_first}. After: {last} settles {if_last}."
        if not if_last:
            asked, answers = "before the other columns", f"If so, {first} settles up to {if_first}."
        elif not if_first:
            asked, answers = "after the other columns", f"If so, {last} settles {if_last}."
        lines += [f"  Does {printable(name)} come {asked}?", f"    {answers}"]
    return lines


def target_lines(metadata: dict[str, Any]) -> list[str]:
    if (found := environments_in(metadata)) is None:
        return []
    changes, lines = found.by_environment(), [f"Targets in each {printable(found.column)}:"]
    shown = list(changes.items())[:_MOST_ENVIRONMENTS]
    width = min(40, max((len(printable(name)) for name, _ in shown), default=0))
    for name, own in shown:
        listed = ", ".join(f"{printable(change.column)} ({change})" for change in own)
        lines.append(f"  {printable(name):>{width}}: {listed or 'none'}")
    if more := len(changes) - len(shown):
        lines.append(f"  and {more:,} more, which are under 'targets' in the metadata")
    return lines


def method_lines(graph: GraphStructure, metadata: dict[str, Any]) -> list[str]:
    lines = []
    if metadata.get("reversible"):
        lines.append(
            f"{len(metadata['reversible'])} of these arrows point the other way in a DAG that fits "
            "just as well. They are under 'reversible' in the metadata."
        )
    match metadata:
        case {"series": {"summary": str(summary)}}:
            lines.append(f"Series: {printable(summary)}")
    match metadata:
        case {"model": {"summary": str(summary)}}:
            lines.append(f"Model: {printable(summary)}")
    if "algorithm" in metadata:
        settings = settings_of(graph, metadata)
        lines.append(f"Method: {', '.join([metadata['algorithm'], *settings])}")
    if "search" in metadata:
        lines.append(f"Search: {metadata['search']}")
    return lines


def settings_of(graph: GraphStructure, metadata: dict[str, Any]) -> list[str]:
    params = dict(metadata.get("params", {}))
    if params.get("model") == "linear" and is_categorical(graph, metadata):
        del params["model"]  # the keyword's plainest value, which here means tables of counts
    return [_setting(*item) for item in params.items() if item[1] is not None]


def is_categorical(graph: GraphStructure, metadata: dict[str, Any]) -> bool:
    """Whether the search read every variable as a category."""
    match metadata:
        case {"categorical": [_, *_] as names}:
            linked = {name for a, _, b in graph.edges() for name in (a, b)}
            return linked.issubset(names)
    return False


def stability_lines(frequencies: Sequence[EdgeFrequency], fitted: int, halved: str) -> list[str]:
    shown = [e for e in frequencies if e.mark or e.adjacency >= _WORTH_PRINTING]
    names = [f"{printable(e.source)} {e.mark or '...'} {printable(e.target)}" for e in shown]
    width = min(60, max(map(len, names), default=0))
    lines = ["", f"Stability in {fitted} halves of the {halved}:"]
    for name, edge in zip(names, shown, strict=True):
        forms = ", ".join(f"{form} {percent(share)}" for form, share in edge.marks.items())
        lines.append(f"  {name:<{width}}  joined {percent(edge.adjacency):>4}  {forms}")
    own = [edge for edge in shown if edge.mark]
    stable = sum(edge.adjacency >= STABLE for edge in own)
    lines += ["", f"{stable} of the {len(own)} edges are found in {STABLE:.0%} or more."]
    if len(own) < len(shown):
        lines.append("a ... b: the graph lacks this edge, but most halves have it.")
    return lines


def edge_test_lines(tests: Sequence[dict[str, Any]]) -> list[str]:
    lines = []
    for t in tests:
        found = "too few rows"
        if t["p_value"] is not None:
            dof = figure(t["dof"], 4)
            found = f"statistic {t['statistic']:,.3f}, {dof} dof, p = {t['p_value']:.3g}"
        lines.append(f"  {printable(t['source'])} {t['mark']} {printable(t['target'])}: {found}")
    return ["", "Tests:", *lines]


def figure(value: float, digits: int = 3) -> str:
    """So many digits, without an exponent where a reader would expect none."""
    rounded = f"{value:.{digits}g}"
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(float(rounded)) < 1e15 else rounded


def percent(share: float) -> str:
    """Rounded down, so that 89.5% does not pass for stable."""
    return f"{int(100 * share + 1e-9)}%" if not 0 < share < 0.01 else "<1%"


def _setting(name: str, value: object) -> str:
    if isinstance(value, dict | list):
        return f"with {name}"
    if isinstance(value, float):
        value = figure(value).replace(",", "")  # as it could be typed
    return f"{name}={value}"
