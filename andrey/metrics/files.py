"""Reading an estimate and a truth so that they have the same nodes."""

from pathlib import Path

from andrey.data import DATASETS, load_dataset
from andrey.graphs.formats import Content, read_content
from andrey.graphs.lags import past_of, series_names
from andrey.graphs.roles import having, roles_in
from andrey.networks.bif import read_bif
from andrey.result import StructureOutput, from_content


def read_named(name: str, convention: str | None = None) -> Content:
    """A graph or network file, or else the true graph of the packaged dataset of that name."""
    if name in DATASETS and not Path(name).is_file():
        return Content(load_dataset(name).truth)
    if name.lower().endswith((".bif", ".bif.gz")):
        return Content(read_bif(name).structure)
    return read_content(name, convention)


def read_pair(
    estimate: str, truth: str, convention: str | None = None
) -> tuple[StructureOutput, StructureOutput]:
    """An edge list need not name a node without edges, so it takes those from the other graph."""
    found, true = read_named(estimate, convention), read_named(truth, convention)
    unmeasured = having(roles_in(true.metadata), "latent", "selected")
    measured = [name for name in true.graph.labels if name not in unmeasured]
    labels = dict.fromkeys([*found.graph.labels, *measured])
    if not past_of(true.graph.labels):  # it is a summary of any lags
        own = dict.fromkeys(series_names(labels))
        return from_content(found.with_nodes(labels)), from_content(true.with_nodes(own))
    return from_content(found.with_nodes(labels)), from_content(true.with_nodes(labels))
