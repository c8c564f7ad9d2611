"""Bayesian networks: a DAG with a distribution for each variable, given its parents."""

import math
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from andrey.errors import InputError, quoted, suggestion
from andrey.graphs.structure import GraphStructure
from andrey.parameters import check_parameters
from andrey.tables.checks import refuse_non_finite
from andrey.tables.conversion import as_table
from andrey.tables.table import Levels, Table
from andrey.tables.types import as_categories, as_numbers

MOST_PROBABILITIES = 10**7  # in one table

Columns = dict[str, np.ndarray]  # a categorical column holds positions in its levels


class ProbabilityTable(NamedTuple):
    levels: tuple[str, ...]
    parents: tuple[str, ...]
    probabilities: np.ndarray  # an axis for each parent, and last the variable's own

    def log_density(self, own: np.ndarray, columns: Columns) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self.probabilities[(*(columns[p] for p in self.parents), own)])

    def draw(self, n: int, columns: Columns, rng: np.random.Generator) -> np.ndarray:
        settings = tuple(columns[parent] for parent in self.parents)
        cumulative = self.probabilities.cumsum(axis=-1)
        chance, drawn = rng.random(n) * cumulative[(*settings, -1)], np.zeros(n, int)
        for level in range(len(self.levels) - 1):
            drawn += chance >= cumulative[(*settings, level)]
        return drawn


class LinearGaussian(NamedTuple):
    parents: tuple[str, ...]
    intercept: float
    # A slope for a continuous parent; for a categorical one a shift by level, 0 at the first.
    coefficients: dict[str, Any]
    deviation: float  # of the noise
    levels: Levels = None

    def mean(self, columns: Columns) -> Any:
        terms = self.coefficients.items()
        return self.intercept + sum(
            c[columns[p]] if np.ndim(c) else c * columns[p] for p, c in terms
        )

    def log_density(self, own: np.ndarray, columns: Columns) -> np.ndarray:
        scaled = (own - self.mean(columns)) / self.deviation
        return -(scaled**2) / 2 - math.log(self.deviation * math.sqrt(2 * math.pi))

    def draw(self, n: int, columns: Columns, rng: np.random.Generator) -> np.ndarray:
        return self.mean(columns) + self.deviation * rng.standard_normal(n)


@dataclass(frozen=True, eq=False, repr=False)
class BayesianNetwork:
    """A DAG with a distribution at each node, from `andrey.fit_parameters` or `andrey.read_bif`."""

    nodes: dict[str, ProbabilityTable | LinearGaussian]

    @cached_property
    def structure(self) -> GraphStructure:
        edges = [(p, "-->", name) for name, node in self.nodes.items() for p in node.parents]
        return GraphStructure.from_edges(edges, labels=self.nodes)

    def sample(self, n: int, *, seed: int = 0) -> Any:
        """A DataFrame of `n` independent rows."""
        check_parameters(n=n, seed=seed)
        return self.sample_table(n, np.random.default_rng(seed)).to_frame()

    def sample_table(self, n: int, rng: np.random.Generator) -> Table:
        columns: Columns = {}
        parents = {name: node.parents for name, node in self.nodes.items()}
        for name in TopologicalSorter(parents).static_order():
            columns[name] = self.nodes[name].draw(n, columns, rng)
        values, all_levels = np.empty((n, len(columns)), order="F"), []
        for j, (name, node) in enumerate(self.nodes.items()):
            column, levels = columns.pop(name), node.levels
            if levels:  # a table lists only the levels that occur
                occurs = np.bincount(column, minlength=len(levels)) > 0
                column = (occurs.cumsum() - 1)[column]
                levels = tuple(levels[k] for k in np.flatnonzero(occurs))
            values[:, j] = column
            all_levels.append(levels)
        return Table(tuple(self.nodes), values, tuple(all_levels), frozenset(self.nodes))

    def log_likelihood(self, data: Any) -> float:
        """Summed over the rows. It is -inf if the network gives one of them no chance."""
        columns = self._columns(data, list(self.nodes))
        return float(
            sum(node.log_density(columns[v], columns).sum() for v, node in self.nodes.items())
        )

    def predict_probabilities(self, data: Any, target: str) -> Any:
        """A DataFrame with the chance of each level of `target` in each row, given the rest."""
        import pandas

        levels = self._node(target).levels
        if levels is None:
            raise InputError(f"Only a categorical variable can be predicted, not {target!r}.")
        family = {v: node for v, node in self.nodes.items() if target in (v, *node.parents)}
        blanket = {u: 0 for v, node in family.items() for u in (v, *node.parents) if u != target}
        table = as_table(data)
        columns, rows = self._columns(table, list(blanket)), len(table.values)
        logs = np.empty((rows, len(levels)))
        for level in range(len(levels)):
            columns[target] = np.full(rows, level)
            logs[:, level] = sum(
                node.log_density(columns[v], columns) for v, node in family.items()
            )
        highest = logs.max(axis=1, keepdims=True)
        for row in np.flatnonzero(highest == -np.inf):
            raise InputError(
                f"The network gives data row {row + 1} no chance under any level of {target!r}. "
                "Fit its parameters with an equivalent_sample_size."
            )
        weights = np.exp(logs - highest)
        index = data.index if isinstance(data, pandas.DataFrame) else None
        return pandas.DataFrame(weights / weights.sum(axis=1, keepdims=True), index, levels)

    def predict(self, data: Any, target: str) -> Any:
        """A Series with the name of the likeliest level of `target` in each row."""
        return self.predict_probabilities(data, target).idxmax(axis=1).rename(target)

    def tables(self) -> dict[str, ProbabilityTable]:
        """The nodes, all of which must be categorical."""
        tables = {v: node for v, node in self.nodes.items() if isinstance(node, ProbabilityTable)}
        if continuous := [name for name in self.nodes if name not in tables]:
            raise InputError(f"That needs categorical variables, unlike {quoted(continuous)}.")
        return tables

    def to_pgmpy(self) -> Any:
        """A `DiscreteBayesianNetwork`, or a `LinearGaussianBayesianNetwork`, for inference."""
        try:
            from pgmpy import models
            from pgmpy.factors.continuous import LinearGaussianCPD
            from pgmpy.factors.discrete import TabularCPD
        except ImportError:
            raise ImportError(
                'to_pgmpy needs pgmpy. In a clone of Andrey, run: pip install ".[pgmpy]"'
            ) from None

        linear = {v: node for v, node in self.nodes.items() if isinstance(node, LinearGaussian)}
        if len(linear) == len(self.nodes):
            model = models.LinearGaussianBayesianNetwork()
            parts = [
                LinearGaussianCPD(
                    v, [n.intercept, *n.coefficients.values()], n.deviation, [*n.parents]
                )
                for v, n in linear.items()
            ]
        else:
            model, tables = models.DiscreteBayesianNetwork(), self.tables()
            parts = [
                TabularCPD(
                    v,
                    len(table.levels),
                    table.probabilities.reshape(-1, len(table.levels)).T,
                    evidence=list(table.parents) or None,
                    evidence_card=list(table.probabilities.shape[:-1]) or None,
                    state_names={u: list(tables[u].levels) for u in (v, *table.parents)},
                )
                for v, table in tables.items()
            ]
        model.add_nodes_from(self.nodes)
        model.add_edges_from([(a, b) for a, _, b in self.structure.edges()])
        model.add_cpds(*parts)
        return model

    def __repr__(self) -> str:
        return f"<BayesianNetwork on a {repr(self.structure)[1:]}"

    def _node(self, name: str) -> ProbabilityTable | LinearGaussian:
        if name not in self.nodes:
            raise InputError(f"The network has no variable {name!r}{suggestion(name, self.nodes)}.")
        return self.nodes[name]

    def _columns(self, data: Any, names: list[str]) -> Columns:
        """These columns of new data, with levels numbered as in the network."""
        table = as_table(data)
        if lacking := [name for name in names if name not in table.names]:
            raise InputError(f"The data lack the columns {quoted(lacking)}.")
        index = {name: j for j, name in enumerate(table.names)}
        table = as_numbers(table, [index[name] for name in names if not self.nodes[name].levels])
        table = as_categories(table, [index[name] for name in names if self.nodes[name].levels])
        columns = {}
        for name in names:
            column, known = table.values[:, index[name]], self.nodes[name].levels
            if not np.isfinite(column).all():
                refuse_non_finite(table, index[name])
            if known:
                place, found = {v: k for k, v in enumerate(known)}, table.levels[index[name]] or ()
                if new := [level for level in found if level not in place]:
                    raise InputError(f"The network knows no level {quoted(new)} of {name!r}.")
                column = np.array([place[level] for level in found], int)[column.astype(int)]
            columns[name] = column
        return columns
