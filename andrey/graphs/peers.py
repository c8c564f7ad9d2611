"""The graph objects of networkx and causal-learn, as edges and marks."""

from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from andrey.errors import InputError
from andrey.graphs.marks import ARROW, CIRCLE, ENDS, NONE, TAIL, Edge, arcs

CAUSAL_LEARN_CODES = {NONE: 0, TAIL: -1, ARROW: 1, CIRCLE: 2}


def networkx_edges(graph: Any) -> list[Edge]:
    if not hasattr(graph, "has_edge"):
        raise InputError(f"Expected a networkx graph, not {type(graph).__name__}.")
    return [
        Edge(a, attributes.get("mark", "---" if graph.has_edge(b, a) else "-->"), b)
        for a, b, attributes in graph.edges(data=True)
    ]


def networkx_graph(labels: Sequence[str], edges: list[Edge], kind: str) -> Any:
    import networkx

    graph = networkx.DiGraph(kind=kind)
    graph.add_nodes_from(labels)
    graph.add_edges_from((a, b, {"mark": mark}) for edge in edges for a, mark, b in arcs(edge))
    return graph


def causal_learn_marks(found: Any) -> tuple[np.ndarray, list[str]]:
    """The marks and labels of a graph, or of the wrapper that a search returned it in."""
    match found:
        case {"G": graph} | tuple((graph, _)):
            pass
        case _:
            graph = getattr(found, "G", found)
    if not hasattr(graph, "get_node_names"):
        raise InputError(f"Expected a causal-learn graph, not {type(found).__name__}.")
    is_mark = [graph.graph == code for code in CAUSAL_LEARN_CODES.values()]
    if not np.any(is_mark, axis=0).all():
        raise InputError("This graph has two edges between one pair of nodes; Andrey's have one.")
    return np.select(is_mark, list(CAUSAL_LEARN_CODES)), graph.get_node_names()


def causal_learn_graph(labels: Sequence[str], edges: list[Edge], kind: str) -> Any:
    def peer(name: str) -> Any:
        return getattr(_imported(f"causallearn.graph.{name}"), name)

    node_type, edge_type, end_type = peer("GraphNode"), peer("Edge"), peer("Endpoint")
    nodes = {name: node_type(name) for name in labels}
    graph = peer("GeneralGraph")(list(nodes.values()))
    for a, mark, b in edges:
        ends = (end_type(CAUSAL_LEARN_CODES[end]) for end in ENDS[mark])
        graph.add_edge(edge_type(nodes[a], nodes[b], *ends))
    graph.set_pag(kind == "pag")
    return graph


def _imported(module: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise ImportError(
            "This conversion needs causal-learn. In a clone of Andrey, run: "
            'pip install ".[causal-learn]"'
        ) from None
