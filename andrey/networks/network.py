"""Bayesian networks: a DAG with a distribution for each variable, given its parents."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any

import numpy as np

from andrey.errors import InputError, quoted, suggestion
from andrey.graphs.structure import GraphStructure
from andrey.messages import say
from andrey.networks.distributions import Columns, Distribution, LinearGaussian, ProbabilityTable
from andrey.networks.frames import as_frame, coded, distinct_values, places_among
from andrey.networks.inference import log_joints, markov_blanket
from andrey.parameters import check_parameters
from andrey.tables.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class BayesianNetwork:
    """A DAG with a distribution at each node, from `andrey.fit_parameters` or `andrey.read_bif`."""

    nodes: dict[str, Distribution]
    # For a categorical variable, a pandas Index of its levels in the type that the data had.
    level_values: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def structure(self) -> GraphStructure:
        edges = [(p, "-->", name) for name, node in self.nodes.items() for p in node.parents]
        return GraphStructure.from_edges(edges, labels=self.nodes)

    def sample(self, n: int, *, seed: int = 0) -> Any:
        """Draw independent rows.

        Parameters
        ----------
        n
            The number of rows.
        seed
            The seed of the random numbers.

        Returns
        -------
        pandas.DataFrame
            A categorical column has all the variable's levels as its categories.
        """
        import pandas

        check_parameters(n=n, seed=seed)
        columns = self._draw(n, np.random.default_rng(seed))
        for name, node in self.nodes.items():
            if node.levels:
                columns[name] = pandas.Categorical.from_codes(columns[name], self._values(name))
        return pandas.DataFrame({name: columns[name] for name in self.nodes})

    def sample_table(self, n: int, rng: np.random.Generator) -> Table:
        columns = self._draw(n, rng)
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
        """The log of the chance, or the density, that the network gives to some rows.

        Parameters
        ----------
        data
            A table with every variable of the network, and no gaps.

        Returns
        -------
        float
            The sum over the rows. It is -inf if the network gives one of them no chance.
        """
        frame = as_frame(data)
        if lacking := [name for name in self.nodes if name not in frame]:
            raise InputError(f"The data lack the columns {quoted(lacking)}.")
        columns = self._columns(frame, self.nodes)
        if with_gaps := [name for name, column in columns.items() if np.isnan(column).any()]:
            raise InputError(
                f"The likelihood needs complete rows, but there are gaps in {quoted(with_gaps)}. "
                "Fill in or remove those rows."
            )
        columns = {v: c.astype(int) if self.nodes[v].levels else c for v, c in columns.items()}
        return float(
            sum(node.log_density(columns[v], columns).sum() for v, node in self.nodes.items())
        )

    def predict_probabilities(self, data: Any, target: str) -> Any:
        """The chance of each level of a categorical variable, given the other columns.

        Variables that the data lack, and gaps, are averaged over. That is exact while those are
        categorical and not too entangled, and otherwise rests on 2,000 draws with a fixed seed.

        Parameters
        ----------
        data
            A table, or a named Series, with one or more of the network's variables.
        target
            The variable to predict. Its own column in the data is no evidence.

        Returns
        -------
        pandas.DataFrame
            A row for each row of the data, and a column for each level.

        Raises
        ------
        InputError
            If the data hold a level that the network does not know, or a row that it rules out.
        """
        import pandas

        if self._node(target).levels is None:
            raise InputError(f"Only a categorical variable can be predicted, not {target!r}.")
        frame = as_frame(data)
        logs = log_joints(self.nodes, target, self._evidence(frame, target), len(frame))
        highest = logs.max(axis=1, keepdims=True)
        if np.isneginf(highest).any():
            raise InputError(
                f"The network gives data row {highest.argmin() + 1} no chance under any level of "
                f"{target!r}. Fit its parameters with an equivalent_sample_size."
            )
        weights = np.exp(logs - highest)
        levels = self._values(target, like=frame.get(target))
        return pandas.DataFrame(weights / weights.sum(axis=1, keepdims=True), frame.index, levels)

    def predict(self, data: Any, target: str) -> Any:
        """The likeliest level of a categorical variable in each row.

        Parameters
        ----------
        data, target
            As for `predict_probabilities`.

        Returns
        -------
        pandas.Series
            Of the column's own type, so that it can be compared with `data[target]`.
        """
        chances = self.predict_probabilities(data, target)
        likeliest = chances.columns[chances.to_numpy().argmax(axis=1)]
        return likeliest.to_series(index=chances.index, name=target)

    def tables(self) -> dict[str, ProbabilityTable]:
        """The nodes, all of which must be categorical."""
        tables = {v: node for v, node in self.nodes.items() if isinstance(node, ProbabilityTable)}
        if continuous := [name for name, node in self.nodes.items() if not node.levels]:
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

    def _node(self, name: str) -> Distribution:
        if name not in self.nodes:
            raise InputError(f"The network has no variable {name!r}{suggestion(name, self.nodes)}.")
        return self.nodes[name]

    def _draw(self, n: int, rng: np.random.Generator) -> Columns:
        columns: Columns = {}
        parents = {name: node.parents for name, node in self.nodes.items()}
        for name in TopologicalSorter(parents).static_order():
            columns[name] = self.nodes[name].draw(n, columns, rng)
        return columns

    def _columns(self, frame: Any, names: Iterable[str]) -> Columns:
        return {v: coded(v, frame[v], self.nodes[v].levels) for v in names if v in frame}

    def _evidence(self, frame: Any, target: str) -> Columns:
        if not any(name in frame for name in self.nodes):
            raise InputError(f"The data have none of the network's columns: {quoted(self.nodes)}.")
        blanket = markov_blanket(self.nodes, target)
        columns = self._columns(frame, blanket)
        if lacking := [name for name in blanket if name not in frame]:
            say(f"Note: The data lack {quoted(lacking)}, so {target!r} is predicted without.")
        if lacking or any(np.isnan(column).any() for column in columns.values()):
            columns |= self._columns(frame, [v for v in self.nodes if v not in (target, *blanket)])
        return columns

    def _values(self, name: str, like: Any = None) -> Any:
        """An Index of a variable's levels, spelt as in the column `like` where that has them."""
        import pandas

        levels = self.nodes[name].levels or ()
        own = pandas.Index(self.level_values.get(name, levels))
        if like is None:
            return own
        values, theirs = own.tolist(), distinct_values(like)
        for value, place in zip(theirs, places_among(like, theirs, levels), strict=True):
            if place >= 0:
                values[int(place)] = value
        return own if values == own.tolist() else pandas.Index(values)
