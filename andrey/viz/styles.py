"""Each option of a drawing, as a change to the scene."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from andrey.advice import is_command, option
from andrey.errors import InputError, suggestion
from andrey.graphs.roles import Roles
from andrey.graphs.structure import GraphStructure
from andrey.listing import figure, percent
from andrey.metrics.comparison import in_class, score
from andrey.result import StructureOutput
from andrey.viz.scene import MUTED, RIGHT, Line, Scene

# Okabe and Ito's colours, which the colour-blind tell apart. The strokes differ too, for print.
_ERRORS = {
    "missing": ("missing (dashed)", "#0072b2", "dashed", 1.4),
    "extra": ("extra (dotted)", "#d55e00", "dotted", 2.2),
    "reversed": ("reversed (thick)", "#b8860b", "solid", 3.0),
    "other_marks": ("marked otherwise", "#b5478a", "solid", 1.9),
}
# For each role, how the legend describes its look, and the attribute of a node that gives it.
_ROLES = {
    "exposure": ("green", "fill", "#c6ebd3"),
    "outcome": ("blue", "fill", "#bfdcf5"),
    "adjusted": ("yellow", "fill", "#faf0b5"),
    "latent": ("oval", "shape", "ellipse"),
    "selected": ("hexagon", "shape", "hexagon"),
}
_MOST_LABELLED_EDGES = 40


def explain_marks(scene: Scene, kind: str) -> None:
    marks = {line.mark for line in scene.lines}
    plain = "rows were selected on both" if kind in ("mag", "pag") else "direction unknown"
    meanings = {
        f"plain line: {plain}": "---" in marks,
        "two heads: hidden common cause": "<->" in marks,
        "circle: head or tail, undecided": any("o" in mark for mark in marks),
    }
    if entries := [(text, MUTED) for text, is_used in meanings.items() if is_used]:
        scene.legend.append(entries)


def show_roles(scene: Scene, roles: Roles) -> None:
    key = {}
    for name in scene.nodes.keys() & roles.keys():
        node = scene.nodes[name]
        node.roles = tuple(roles[name])
        for role in node.roles:
            key[role], attribute, value = _ROLES[role]
            setattr(node, attribute, value)
    if key:
        scene.legend.append([(f"{key[role]}: {role}", MUTED) for role in _ROLES if role in key])


def compare(scene: Scene, estimate: GraphStructure, truth: GraphStructure) -> None:
    """Mark the errors that `score` counts. A missing edge is drawn as the truth has it."""
    scores = score(estimate, truth)
    true_edges = {frozenset(e[::2]): e for e in in_class(truth, estimate.kind).edges()}
    scene.lines += [Line(edge, is_missing=True) for edge in scores["missing"]]
    error_of = {edge: key for key in _ERRORS for edge in scores[key]}
    for line in scene.lines:
        line.color = RIGHT
        if key := error_of.get(line.edge):
            _, line.color, line.style, line.width = _ERRORS[key]
            line.remark = f"({key.replace('_', ' ')})"
            if key == "other_marks":
                true = true_edges[frozenset(line.edge[::2])]
                line.remark = f"(the truth has {true.mark})"
    counts = [
        (f"{len(scores[key])} {look[0]}", look[1]) for key, look in _ERRORS.items() if scores[key]
    ]
    scene.legend.append([(f"{len(scene.lines) - len(error_of)} right", MUTED), *counts])


def keep_neighbourhood(scene: Scene, centres: Iterable[str], radius: int) -> None:
    kept = {known(name, scene) for name in centres}
    for name in kept:
        scene.nodes[name].is_bold = True
    pairs = [{line.edge.source, line.edge.target} for line in scene.lines]
    for _ in range(radius):
        wider = kept.union(*(pair for pair in pairs if pair & kept))
        if wider == kept:
            break
        kept = wider
    border = {name for pair in pairs if pair - kept for name in pair & kept}
    for name in border:
        scene.nodes[name].is_dashed = True
    if border:
        scene.legend.append([("dashed box: has edges that are not shown", MUTED)])
    scene.nodes = {name: node for name, node in scene.nodes.items() if name in kept}
    scene.lines = [line for line, pair in zip(scene.lines, pairs, strict=True) if pair <= kept]


def set_widths(scene: Scene, result: StructureOutput, width: Any) -> None:
    values = _edge_values(result, width)
    is_share = width == "stability"
    shown = [(line, values.get(frozenset(line.edge[::2]))) for line in scene.lines]
    largest = 1.0 if is_share else max((abs(v) for _, v in shown if v), default=1.0)
    spread = 2.5 if len(shown) <= _MOST_LABELLED_EDGES else 1.5  # in a crowd, wide lines blot
    for line, value in shown:
        if value is not None:
            size = abs(value) / largest
            line.width = 0.5 + spread * (size**2 if is_share else size)
            text = percent(value) if is_share else figure(value)
            line.remark = f"({text}) {line.remark}"
            if len(shown) <= _MOST_LABELLED_EDGES:
                line.label = f"{text}\n{line.label}".strip()
    if isinstance(width, str):
        meaning = "share of resamples with the edge" if is_share else "weight, in the data's units"
        scene.legend.append([(f"width: {meaning}", MUTED)])


def _edge_values(result: StructureOutput, width: Any) -> dict[frozenset[str], float]:
    if isinstance(width, Mapping):
        values = width
        skeleton = result.structure.skeleton()
        for pair, value in values.items():
            if not (isinstance(pair, tuple) and frozenset(pair) in skeleton):
                raise InputError(f"width names {pair!r}, which is not the pair of an edge.")
            if not (isinstance(value, Real) and math.isfinite(value)):
                raise InputError(f"The width of {pair!r} must be a number, not {value!r}.")
    elif width == "weight":
        values = result.edge_weights()
        if result.weighted_adjacency is None:
            raise InputError("This graph has no weights. The LiNGAM methods estimate them.")
    elif width == "stability":
        values = result.edge_stability()
        if not values and result.structure.edges():
            source = f"fit {option('bootstrap', 200)}" if is_command() else "andrey.bootstrap"
            raise InputError(f"This graph has no stability. Draw a result of {source}.")
    else:
        raise InputError(f"width must be 'weight', 'stability', 'none' or a dict, not {width!r}.")
    return {frozenset(pair): float(value) for pair, value in values.items()}


def set_colors(scene: Scene, colors: Mapping[Any, Any]) -> None:
    from matplotlib.colors import is_color_like, to_hex, to_rgb

    lines = {frozenset(line.edge[::2]): line for line in scene.lines}
    for key, color in colors.items():
        if not is_color_like(color) or to_hex(color, keep_alpha=True).endswith("00"):
            raise InputError(f"{color!r} is no colour. Give a name such as gold, or #ffd700.")
        if isinstance(key, tuple):
            if frozenset(key) not in lines:
                raise InputError(f"colors names {key!r}, which is not the pair of an edge.")
            lines[frozenset(key)].color = to_hex(color)
            continue
        node = scene.nodes[known(key, scene)]
        red, green, blue = to_rgb(color)
        is_dark = 0.299 * red + 0.587 * green + 0.114 * blue < 0.5
        node.fill, node.ink = to_hex(color), "#ffffff" if is_dark else node.ink


def known(name: Any, scene: Scene) -> str:
    if not isinstance(name, str) or name not in scene.nodes:
        raise InputError(f"The graph has no node {name!r}{suggestion(name, scene.nodes)}.")
    return name
