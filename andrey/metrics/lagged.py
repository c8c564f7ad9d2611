"""Comparing graphs with lags, in which time directs every edge from the past."""

from collections.abc import Set
from typing import Any

import numpy as np

from andrey.errors import InputError, quoted
from andrey.graphs.adjacency import graph_of
from andrey.graphs.lags import (
    depth_of,
    is_of_series,
    links_of,
    past_of,
    series_names,
    summary_graph,
    with_depth,
)
from andrey.graphs.marks import ARROW, NONE, TAIL
from andrey.graphs.meek import apply_meek_rules
from andrey.graphs.structure import GraphStructure
from andrey.metrics.shares import shares


def on_equal_terms(
    estimate: GraphStructure, truth: GraphStructure
) -> tuple[GraphStructure, GraphStructure]:
    """Both with the same lags. A truth without lags is a summary, and is compared with one."""
    if not (is_of_series(estimate) or is_of_series(truth)):
        return estimate, truth
    if not past_of(truth.labels):
        return summary_graph(estimate), truth
    names, others = series_names(estimate.labels), series_names(truth.labels)
    if strays := sorted(set(names) ^ set(others)):
        raise InputError(
            f"The graphs must have the same series, but only one has {quoted(strays)}."
        )
    lags = max(depth_of(estimate.labels), depth_of(truth.labels))
    return with_depth(estimate, names, lags), with_depth(truth, names, lags)


def timed_class(graph: GraphStructure) -> GraphStructure:
    """Its class, in which the edges from the past keep their arrows, with all that follows."""
    past = past_of(graph.labels)
    is_past = np.array([name in past for name in graph.labels])
    marks = graph.to_cpdag().to_numpy()
    causes, effects = np.nonzero((marks != NONE) & is_past[:, None])
    marks[causes, effects], marks[effects, causes] = TAIL, ARROW
    apply_meek_rules(marked := graph_of(marks))
    return GraphStructure(marked.marks, "pdag", graph.labels)


def link_scores(estimate: GraphStructure, truth: GraphStructure) -> dict[str, Any]:
    """Of the links between different series. An open edge is claimed, but is never right."""
    found, true = (
        {link[:4] for link in links_of(graph) if link.source != link.target}
        for graph in (estimate, truth)
    )
    found_pairs, true_pairs = ({link[:3] for link in links} for links in (found, true))
    return _shares("link", found, true) | _shares("summary", found_pairs, true_pairs)


def _shares(name: str, found: Set[Any], true: Set[Any]) -> dict[str, Any]:
    return shares(name, len(found & true), len(found), len(true))
