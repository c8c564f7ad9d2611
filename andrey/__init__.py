"""Causal discovery: from a table of observations to a causal graph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from andrey.errors import InputError
from andrey.version import VERSION

if TYPE_CHECKING:
    from andrey import data, graphs, metrics
    from andrey.analysis.checking.edge_tests import independence_test
    from andrey.analysis.checking.graph import check
    from andrey.analysis.effects.total import effect
    from andrey.analysis.experiments.ranking import next_experiment
    from andrey.analysis.parameters import fit_parameters
    from andrey.analysis.scoring import graph_score
    from andrey.analysis.stability.bootstrap import bootstrap
    from andrey.data.inspection import inspect
    from andrey.graphs import GraphStructure
    from andrey.knowledge import Knowledge
    from andrey.methods.default.auto import auto
    from andrey.methods.exact import exact_search
    from andrey.methods.fci import fci, gfci
    from andrey.methods.hybrid import hybrid
    from andrey.methods.lingam.direct import direct_lingam
    from andrey.methods.lingam.ica import ica_lingam
    from andrey.methods.lingam.parce import bottom_up_parce_lingam
    from andrey.methods.operators.ges import ges, xges
    from andrey.methods.operators.gies import gies
    from andrey.methods.operators.hill_climbing import hc, tabu
    from andrey.methods.orders.boss import boss
    from andrey.methods.orders.grasp import grasp
    from andrey.methods.pc import pc
    from andrey.methods.registry import fit
    from andrey.methods.series.granger import granger
    from andrey.methods.series.pcmci import pcmciplus
    from andrey.methods.series.var_lingam import var_lingam
    from andrey.methods.trees import chow_liu, naive_bayes, tan
    from andrey.networks.bif import read_bif, write_bif
    from andrey.networks.network import BayesianNetwork
    from andrey.pairs.decision import cause_effect
    from andrey.pairs.ranking import rank_pairs
    from andrey.reporting.page import report
    from andrey.result import StructureOutput, load
    from andrey.viz.drawing import draw

__version__ = VERSION
__all__ = [
    "BayesianNetwork",
    "GraphStructure",
    "InputError",
    "Knowledge",
    "StructureOutput",
    "auto",
    "bootstrap",
    "boss",
    "bottom_up_parce_lingam",
    "cause_effect",
    "check",
    "chow_liu",
    "data",
    "direct_lingam",
    "draw",
    "effect",
    "exact_search",
    "fci",
    "fit",
    "fit_parameters",
    "ges",
    "gfci",
    "gies",
    "granger",
    "graph_score",
    "graphs",
    "grasp",
    "hc",
    "hybrid",
    "ica_lingam",
    "independence_test",
    "inspect",
    "load",
    "metrics",
    "naive_bayes",
    "next_experiment",
    "pc",
    "pcmciplus",
    "rank_pairs",
    "read_bif",
    "report",
    "tabu",
    "tan",
    "var_lingam",
    "write_bif",
    "xges",
]

_SUBPACKAGES = ("data", "graphs", "metrics")
_HOMES = {
    "GraphStructure": "graphs",
    "Knowledge": "knowledge",
    "StructureOutput": "result",
    "fit": "methods.registry",
    "load": "result",
    "BayesianNetwork": "networks.network",
    "read_bif": "networks.bif",
    "write_bif": "networks.bif",
    "fit_parameters": "analysis.parameters",
    "graph_score": "analysis.scoring",
    "independence_test": "analysis.checking.edge_tests",
    "bootstrap": "analysis.stability.bootstrap",
    "check": "analysis.checking.graph",
    "effect": "analysis.effects.total",
    "next_experiment": "analysis.experiments.ranking",
    "cause_effect": "pairs.decision",
    "rank_pairs": "pairs.ranking",
    "draw": "viz.drawing",
    "report": "reporting.page",
    "inspect": "data.inspection",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without NumPy or Numba."""
    from andrey.methods.registry import METHODS

    if name in _SUBPACKAGES:
        value: Any = import_module(f"andrey.{name}")
    elif name in _HOMES:
        value = getattr(import_module(f"andrey.{_HOMES[name]}"), name)
    elif name in METHODS:
        value = METHODS[name].load()
    else:
        raise AttributeError(f"module 'andrey' has no attribute {name!r}")
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
