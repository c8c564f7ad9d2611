"""Pictures of graphs."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from andrey.errors import InputError
from andrey.files import StrPath
from andrey.graphs.lags import is_of_series
from andrey.graphs.roles import roles_in
from andrey.graphs.structure import GraphStructure
from andrey.knowledge import WILDCARD, Knowledge, from_stored, name_groups, tier_numbers
from andrey.metrics.lagged import on_equal_terms
from andrey.result import GraphLike, StructureOutput, as_result, measured_structure, structure_of
from andrey.suffixes import format_of
from andrey.viz import styles
from andrey.viz.doubts import show_doubts
from andrey.viz.lags import VIEWS, show_past, show_summary
from andrey.viz.picture import Picture
from andrey.viz.positions import in_points
from andrey.viz.scene import Line, Node, Scene
from andrey.viz.targets import show_targets

LAYOUTS = ("layers", "springs")
ARROWS = ("sure", "all")
# Layers show the flow of causes, but a large graph in layers is a strip too wide to read.
_MOST_LAYERED_NODES, _MOST_LAYERED_EDGES = 60, 150
_MOST_INLINE_NODES, _MOST_INLINE_EDGES = 500, 1500


def draw(
    graph: GraphLike,
    out: StrPath | None = None,
    *,
    title: str | None = None,
    labels: Mapping[str, str] | None = None,
    colors: Mapping[Any, Any] | None = None,
    positions: Mapping[str, Any] | Picture | None = None,
    tiers: Iterable[Iterable[str]] | Knowledge | None = None,
    layout: str | None = None,
    width: str | Mapping[tuple[str, str], float] | None = None,
    around: str | Iterable[str] | None = None,
    radius: int = 1,
    truth: GraphLike | None = None,
    arrows: str | None = None,
    view: str | None = None,
    legend: bool = True,
) -> Picture:
    """Draw a graph or a result. With `out`, also save it as SVG, PNG, PDF or DOT.

    Parameters
    ----------
    graph : result or graph
        What to draw.
    out : path, optional
        The file to write. Its ending tells the format.
    title : str, optional
        The heading.
    labels, colors : dict, optional
        By node. A pair of nodes in `colors` stands for their edge.
    positions : dict or Picture, optional
        `(x, y)` by node, for all or some, or an earlier picture whose layout to reuse.
    tiers : lists of names or Knowledge, optional
        Groups of nodes to put in rows. By default, those of the result's knowledge.
    layout : {"layers", "springs"}, optional
        By default it follows from the size.
    width : {"weight", "stability", "none"} or dict, optional
        What the width of a line shows, or numbers by pair. By default, any stability there is.
    around : str or list of str, optional
        Draw only the nodes near this node, or these.
    radius : int
        How many edges away from `around` a node may be.
    truth : result or graph, optional
        Mark the edges that are missing, extra or reversed against this graph.
    arrows : {"sure", "all"}, optional
        "sure" draws an arrow only at a confidence of 0.9, and any other as a link with its leaning.
        "all" draws the best estimate, which is the default only against a `truth`.
    view : {"summary", "lags"}, optional
        For a graph with lags. "summary", the default but for DOT, has a node for each series.
        "lags" has one for each series at each lag.
    legend : bool
        Whether to explain the marks and colours.

    Returns
    -------
    Picture
        A notebook shows it, and its `save` writes it.

    Raises
    ------
    InputError
        If a name is no node, the graph is too large to draw, or the keywords conflict.

    Examples
    --------
    >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
    >>> graph = andrey.GraphStructure.from_edges(edges)
    >>> picture = andrey.draw(graph, "farm.svg", colors={"crop": "gold"})
    >>> sorted(picture.positions)
    ['crop', 'rain', 'soil']
    """
    result = as_result(graph)
    if truth is not None:
        result, truth = _on_equal_terms(result, truth)
    structure = result.structure
    view = _chosen_view(view, structure, out)
    _check(labels, colors, layout, radius, arrows)
    scene = Scene(
        {name: Node(name) for name in structure.labels},
        [Line(edge) for edge in structure.edges()],
        "" if title is None else str(title),
    )
    if around is None:  # a part of a graph need not be of its kind
        scene.kind = structure.kind
    styles.show_roles(scene, roles_in(result.metadata))
    if truth is not None:
        styles.compare(scene, structure, structure_of(truth))
    if view is not None:  # first, since the options name the nodes of the view
        _show_sureness(scene, result, arrows, width, truth is not None)
        (show_summary if view == "summary" else show_past)(scene)
    for name, label in (labels or {}).items():
        scene.nodes[styles.known(name, scene)].label = str(label)
    if colors:
        styles.set_colors(scene, colors)
    rows = _tiers(scene, result, tiers)
    if isinstance(positions, Picture):
        positions = positions.positions
    if around is not None:
        is_one = isinstance(around, str) or not isinstance(around, Iterable)
        styles.keep_neighbourhood(scene, [around] if is_one else around, radius)  # type: ignore[list-item]
    if view is None:
        _show_sureness(scene, result, arrows, width, truth is not None)
    show_targets(scene, result)
    styles.explain_marks(scene, structure.kind)
    if not legend:
        scene.legend.clear()

    if tiers is not None and rows and (positions is not None or layout == "springs"):
        raise InputError(
            "Tiers need the layout in layers, so they go with no positions or springs."
        )
    is_small = len(scene.nodes) <= _MOST_LAYERED_NODES and len(scene.lines) <= _MOST_LAYERED_EDGES
    if positions is not None:
        scene.positions = in_points(positions, scene.nodes)
    elif layout == "layers" or (layout is None and (is_small or (tiers is not None and rows))):
        scene.tiers = [[name for name in row if name in scene.nodes] for row in rows]
    else:
        scene.is_layered = False

    picture = Picture(scene)
    if out is not None:
        picture.save(out)
    return picture


def inline(graph: GraphLike) -> str | None:
    """The SVG for a notebook, unless drawing it unasked would take long."""
    structure = structure_of(graph)
    if len(structure.labels) > _MOST_INLINE_NODES or len(structure.edges()) > _MOST_INLINE_EDGES:
        return None
    return draw(graph).svg


def _on_equal_terms(
    result: StructureOutput, truth: GraphLike
) -> tuple[StructureOutput, GraphStructure]:
    own = result.structure
    found, true = on_equal_terms(own, measured_structure(truth, kept=own.labels))
    if found is own:
        return result, true
    attributes = result.attributes if is_of_series(found) else {}
    return StructureOutput(found, None, result.metadata, attributes), true


def _chosen_view(view: str | None, structure: GraphStructure, out: StrPath | None) -> str | None:
    """None for a graph without lags. A DOT file is also read back, so it keeps every node."""
    if view is not None and view not in VIEWS:
        raise InputError(f"view must be 'summary' or 'lags', not {view!r}.")
    if not is_of_series(structure):
        return None
    return view or ("lags" if out and format_of(out, "svg") == "dot" else "summary")


def _show_sureness(
    scene: Scene, result: StructureOutput, arrows: str | None, width: Any, has_truth: bool
) -> None:
    arrows = arrows or ("all" if has_truth else "sure")
    show_doubts(scene, result, hides_arrows=arrows == "sure", marks_links=not has_truth)
    if width is None and not has_truth and result.edge_stability():
        width = "stability"
    if width not in (None, "none"):
        styles.set_widths(scene, result, width)


def _check(labels: object, colors: object, layout: object, radius: object, arrows: object) -> None:
    for name, value in (("labels", labels), ("colors", colors)):
        if value is not None and not isinstance(value, Mapping):
            raise InputError(f"{name} must be a dict by node, not {value!r}.")
    if layout is not None and layout not in LAYOUTS:
        raise InputError(f"layout must be 'layers' or 'springs', not {layout!r}.")
    if arrows is not None and arrows not in ARROWS:
        raise InputError(f"arrows must be 'sure' or 'all', not {arrows!r}.")
    if not isinstance(radius, Integral) or int(radius) < 1:
        raise InputError(f"radius must be a whole number from 1, not {radius!r}.")


def _tiers(scene: Scene, result: StructureOutput, tiers: Any) -> list[list[str]]:
    if tiers is None:
        match result.metadata:
            case {"params": {"knowledge": {"tiers": _} as stored}}:
                tiers = from_stored(stored)
            case _:
                return []
    if not isinstance(tiers, Knowledge):
        groups = name_groups("tiers", tiers)
        if len(groups) == 1:  # which orders nothing, but still makes a row
            return [[styles.known(name, scene) for name in groups[0]]]
        tiers = Knowledge(tiers=groups)
    named = [*tiers.first, *(n for tier in tiers.tiers for n in tier if n != WILDCARD), *tiers.last]
    names = [styles.known(name, scene) for name in dict.fromkeys(named)]
    if any(WILDCARD in tier for tier in tiers.tiers):
        names += [name for name in scene.nodes if name not in names]
    numbers = tier_numbers(tiers, names).tolist()
    return [
        [name for name, own in zip(names, numbers, strict=True) if own == number]
        for number in sorted(set(numbers))
    ]
