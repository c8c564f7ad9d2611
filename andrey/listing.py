"""A result as text: its edges, what their marks mean, and what its analyses found."""

from collections.abc import Sequence
from typing import Any

from andrey.errors import printable
from andrey.graphs.frequencies import STABLE, EdgeFrequency
from andrey.graphs.roles import ROLES, having, roles_in
from andrey.graphs.structure import GraphStructure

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

_WORTH_PRINTING = 0.5  # the share of resamples, for a pair that the graph lacks


def edge_lines(graph: GraphStructure, metadata: dict[str, Any]) -> list[str]:
    edges = graph.edges()
    kind = "Graph with feedback" if metadata.get("feedback") else graph.kind.upper()
    lines = [f"{kind}: {len(graph.labels)} variables, {len(edges)} edges", ""]
    width = min(40, max((len(printable(edge.source)) for edge in edges), default=0))
    lines += [f"  {printable(a):>{width}} {mark} {printable(b)}" for a, mark, b in edges]
    linked = {name for a, _, b in edges for name in (a, b)}
    if alone := [printable(name) for name in graph.labels if name not in linked]:
        lines.append(f"  No edges: {', '.join(alone)}")
    roles = roles_in(metadata)
    for role in ROLES:
        if names := having(roles, role):
            lines.append(f"  {role.capitalize()}: {', '.join(map(printable, names))}")
    used = {edge.mark for edge in edges}
    meanings = [f"a {m} b: {text}." for m, text in MEANINGS[graph.kind].items() if m in used]
    return [*lines, "", *meanings]


def method_lines(metadata: dict[str, Any]) -> list[str]:
    lines = []
    if metadata.get("reversible"):
        lines.append(
            f"{len(metadata['reversible'])} of these arrows point the other way in a DAG that fits "
            "just as well. They are under 'reversible' in the metadata."
        )
    match metadata:
        case {"model": {"summary": str(summary)}}:
            lines.append(f"Model: {printable(summary)}")
    if "algorithm" in metadata:
        params = metadata.get("params", {})
        settings = [_setting(*item) for item in params.items() if item[1] is not None]
        lines.append(f"Method: {', '.join([metadata['algorithm'], *settings])}")
    if "search" in metadata:
        lines.append(f"Search: {metadata['search']}")
    return lines


def stability_lines(frequencies: Sequence[EdgeFrequency], fitted: int) -> list[str]:
    shown = [e for e in frequencies if e.mark or e.adjacency >= _WORTH_PRINTING]
    names = [f"{printable(e.source)} {e.mark or '...'} {printable(e.target)}" for e in shown]
    width = min(60, max(map(len, names), default=0))
    lines = ["", f"Stability in {fitted} halves of the rows:"]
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
            found = f"statistic {t['statistic']:.3f}, {t['dof']:.4g} dof, p = {t['p_value']:.3g}"
        lines.append(f"  {printable(t['source'])} {t['mark']} {printable(t['target'])}: {found}")
    return ["", "Tests:", *lines]


def figure(value: float) -> str:
    """Three digits, without an exponent where a reader would expect none."""
    return f"{value:,.0f}" if 99.95 <= abs(value) < 1e15 else f"{value:.3g}"


def percent(share: float) -> str:
    """Rounded down, so that 89.5% does not pass for stable."""
    return f"{int(100 * share + 1e-9)}%" if not 0 < share < 0.01 else "<1%"


def _setting(name: str, value: object) -> str:
    if isinstance(value, dict | list):
        return f"with {name}"
    return f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}"
