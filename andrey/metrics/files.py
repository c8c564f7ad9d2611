"""Reading an estimate and a truth so that they have the same nodes."""

from pathlib import Path

from andrey.data import DATASETS, load_dataset
from andrey.graphs.formats import is_edge_list, read_graph
from andrey.graphs.structure import GraphStructure


def read_pair(estimate: str, truth: str) -> tuple[GraphStructure, GraphStructure]:
    """An edge list cannot name a node without edges, so it takes those from the other graph."""
    found = read_graph(estimate)
    is_dataset = truth in DATASETS and not Path(truth).is_file()
    true = load_dataset(truth).truth if is_dataset else read_graph(truth)
    labels = dict.fromkeys(found.labels + true.labels)
    return (
        read_graph(estimate, labels=labels) if is_edge_list(estimate) else found,
        read_graph(truth, labels=labels) if is_edge_list(truth) else true,
    )
