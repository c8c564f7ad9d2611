"""The published datasets that come with the package. `published/CREDITS.md` names their makers."""

import json
import re
from pathlib import Path

import numpy as np

from andrey.datasets.simulation import Dataset, sample_additive
from andrey.errors import InputError, quoted, suggestion
from andrey.graphs.marks import ARROW, TAIL
from andrey.graphs.structure import GraphStructure
from andrey.networks.bif import read_bif
from andrey.networks.network import BayesianNetwork, LinearGaussian
from andrey.parameters import check_parameters
from andrey.tables.table import Table, check_size

_GAUSSIAN_NETWORKS = ("ecoli70", "magic-niab", "magic-irri", "arth150")
MEASURED = ("sachs", "sachs_conditions")
DATASETS = (
    *MEASURED,
    "asia",
    "alarm",
    "hepar2",
    "andes",
    "child",
    "insurance",
    "win95pts",
    *_GAUSSIAN_NETWORKS,
    "pigs",
    "link",
)

_FOLDER = Path(__file__).with_name("published")
_SIMULATED_ROWS = 1000
# In the order of the file: each condition's cells, and what its reagent customarily targets.
_SACHS_CONDITIONS = {
    "cd3cd28": (853, []),
    "icam2": (902, []),
    "aktinhib": (911, ["Akt"]),
    "g0076": (723, ["PKC"]),
    "psitect": (810, ["PIP2"]),
    "u0126": (799, ["Mek"]),
    "ly": (848, ["PIP3"]),
    "pma": (913, ["PKC"]),
    "b2camp": (707, ["PKA"]),
}


def load_dataset(
    name: str, *, n: int | None = None, seed: int = 0, categorical: bool = False
) -> Dataset:
    """Sachs's 853 measured cells, or linear-Gaussian rows on a known network.

    "sachs_conditions" has the 7,466 cells of nine conditions, which its column "condition" names.
    The four Gaussian networks have coefficients of their own.

    Parameters
    ----------
    name : str
        One of `andrey.data.DATASETS`.
    n : int, optional
        How many rows to simulate: 1,000 by default. For Sachs, how many of the cells to draw.
    seed : int
        The seed of the random draws.
    categorical : bool
        Draw the rows from the network's own probability tables.

    Returns
    -------
    Dataset
        Its `data` is a DataFrame, and its `truth` the network's graph.

    Raises
    ------
    InputError
        If there is no such dataset, or `categorical` is asked of one without probability tables.

    References
    ----------
    Sachs et al. (2005). The package's `datasets/published/CREDITS.md` credits each network.

    Examples
    --------
    >>> andrey.data.load_dataset("sachs").data.shape
    (853, 11)
    """
    if name not in DATASETS:
        hint = suggestion(name, DATASETS)
        raise InputError(f"There is no dataset {name!r}{hint}; choose from {quoted(DATASETS, 99)}.")
    check_parameters(n=n, seed=seed)
    if name == "sachs" and not categorical:
        return _sachs(n, seed, 1)
    if name == "sachs_conditions":
        if categorical:
            raise InputError(f"{name!r} holds measurements. 'sachs' has probability tables.")
        return _sachs(n, seed, len(_SACHS_CONDITIONS))
    rng = np.random.default_rng(seed)
    if categorical and name in _GAUSSIAN_NETWORKS:
        raise InputError(f"{name!r} is a network of numbers, and has no probability tables.")
    if categorical or name in _GAUSSIAN_NETWORKS:
        network = read_bif(_FOLDER / f"{name}.bif") if categorical else _gaussian_network(name)
        nodes = list(network.nodes.items())
        check_size(n or _SIMULATED_ROWS, len(nodes))
        shuffled = BayesianNetwork(dict(nodes[v] for v in rng.permutation(len(nodes))))
        return Dataset(shuffled.sample_table(n or _SIMULATED_ROWS, rng), shuffled.structure)
    parents = _network(name)
    names = list(parents)
    arrows = [(names.index(a), names.index(b)) for b in names for a in parents[b]]
    return sample_additive(len(names), arrows, n or _SIMULATED_ROWS, rng, names=names)


def _gaussian_network(name: str) -> BayesianNetwork:
    nodes = json.loads((_FOLDER / f"{name}.json").read_text("utf-8"))
    return BayesianNetwork(
        {
            v: LinearGaussian(
                tuple(node["coefficients"]),
                node["intercept"],
                node["coefficients"],
                node["variance"] ** 0.5,
            )
            for v, node in nodes.items()
        }
    )


def _sachs(n: int | None, seed: int, conditions: int) -> Dataset:
    header, *lines = (_FOLDER / "sachs.csv").read_text("utf-8").splitlines()
    names = tuple(header.split(","))
    sizes = [cells for cells, _ in _SACHS_CONDITIONS.values()][:conditions]
    values = np.loadtxt(lines[: sum(sizes)], delimiter=",")
    if conditions > 1:
        values = np.column_stack([values, np.repeat(np.arange(conditions), sizes)])
    if n is not None:
        if n > len(values):
            raise InputError(f"Sachs has {len(values)} rows, so n cannot be {n}.")
        values = values[np.sort(np.random.default_rng(seed).choice(len(values), n, replace=False))]
    marks = np.zeros((len(names), len(names)), np.int8)
    for effect, causes in _network("sachs").items():
        for i in map(names.index, causes):
            marks[i, names.index(effect)], marks[names.index(effect), i] = TAIL, ARROW
    truth, numbers = GraphStructure(marks, "dag", names), (None,) * len(names)
    if conditions == 1:
        return Dataset(Table(names, values, numbers), truth)
    table = Table((*names, "condition"), values, (*numbers, tuple(_SACHS_CONDITIONS)))
    table = table.take_rows(np.arange(len(values)))  # few cells may lack a condition
    targets = {name: list(_SACHS_CONDITIONS[name][1]) for name in table.levels[-1] or ()}
    return Dataset(table, truth, None, "condition", targets)


def _network(name: str) -> dict[str, list[str]]:
    """Each node's parents, from the heads of the probability tables in a packaged BIF file."""
    heads = re.findall(r"probability \((.*?)\)", (_FOLDER / f"{name}.bif").read_text("utf-8"))
    families = [re.findall(r"[^\s|,]+", head) for head in heads]
    return {node: parents for node, *parents in families}
