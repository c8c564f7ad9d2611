"""What the models of environments share: their class of DAGs, their gaps and their findings."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, Self

import numpy as np

from andrey.graphs.adjacency import Graph, graph_of
from andrey.graphs.interventions import mark_experiments, signatures_of
from andrey.graphs.marks import ARROW, NONE, index_pairs
from andrey.knowledge import Knowledge
from andrey.messages import say
from andrey.models.base import Families, FindDag, Model
from andrey.models.environments.design import Design
from andrey.models.environments.findings import Changes, account_of
from andrey.models.environments.gaps import Density, Donors
from andrey.scores.changes import SAME
from andrey.tables.table import Table
from andrey.workers import Clock

EXPERIMENT = "experiment"  # the grounds of an arrow that observed rows alone would leave open
_ROUNDS_FOR_GAPS = 4
_FEW_COLUMNS = 40  # up to which a search that the draws will follow can afford a restart
_MOST_PARENTS = 12  # in the first searches


@dataclass(frozen=True, eq=False)
class EnvironmentModel(Model):
    design: Design
    donors: Donors
    scale: str  # the name under which `model=` knows the relations
    is_fixed: bool  # the named targets are taken as they are, and no others are sought
    is_ready: bool
    pooled: Model  # of all rows together, over the same variables
    # Threads that weigh the edges share one fitter, and mostly meet the same families.
    _lock: Lock = field(default_factory=Lock, init=False)
    _families: dict[tuple[int, ...], Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, table: Table, knowledge: Knowledge | None, *, canonical: bool = True) -> Self:
        raise NotImplementedError  # see `environment_model`

    @abstractmethod
    def family(self, y: int, parents: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """For each environment: its kind, and how much more than a change no change would cost."""

    @abstractmethod
    def with_gaps_drawn(self, dag: Families, seed: int) -> Self:
        """After some sweeps of `Donors.redrawn`."""

    @abstractmethod
    def density(self, y: int, parents: Sequence[int]) -> Density: ...

    def refined(self, dag: Families) -> Self:
        """With what the residuals of a first DAG show."""
        return self

    def with_shapes(self) -> Self:
        """One whose `mark_class` also reads directions from the shape of the noise."""
        return self

    @property
    def has_draws(self) -> bool:
        """Whether some of its values are drawn, given a DAG."""
        return bool(self.donors.gaps)

    @property
    def drift(self) -> float:
        """How far all means wander between environments, in deviations of the noise."""
        return 0.0

    def keywords(self) -> dict[str, Any]:
        return {"model": self.scale}

    def for_scoring(self, find_dag: FindDag, clock: Clock) -> Self:
        if self.is_ready:
            return self
        model = replace(self, is_ready=True)

        def first_dag(of: Model) -> Families:
            settings, rough = of.settings({}), of.thinned()
            if rough is not None:
                return find_dag(rough, settings, _MOST_PARENTS, clock)
            restarts = int(self.has_draws and len(self.problem.columns) <= _FEW_COLUMNS)
            return find_dag(of, settings, _MOST_PARENTS, clock, restarts=restarts)

        if self.donors.gaps:
            # A column that one environment lacks would otherwise seem to be cut off there.
            dag = first_dag(self.pooled)
            for number in range(_ROUNDS_FOR_GAPS):
                model = model.with_gaps_drawn(dag, _ROUNDS_FOR_GAPS + number)
            treatment = "The score reads rows whose gaps were drawn by structural EM."
            self.problem.note_gaps(self.problem.table, "score", treatment)
        for number in range(_ROUNDS_FOR_GAPS if self.has_draws else 0):
            if clock.is_due():
                say(f"Drawing the unseen values: round {number + 1} of {_ROUNDS_FOR_GAPS}")
            model = model.with_gaps_drawn(first_dag(model), number)
        if self.is_fixed or self.counts_levels:
            return model
        return model.refined(first_dag(model))

    def fitted_to(self, dag: Families) -> Self:
        """Ready for scoring, where the DAG is given."""
        model = replace(self, is_ready=True)
        for number in range(_ROUNDS_FOR_GAPS if self.has_draws else 0):
            model = model.with_gaps_drawn(dag, number)
        return model.refined(dag)

    def changes(self, dag: Families) -> Changes:
        if self.is_fixed:
            return Changes.as_named(self.design)
        with self._lock:
            for y, parents in enumerate(dag):
                if (y, *parents) not in self._families:
                    self._families[y, *parents] = self.family(y, parents)
            found = [self._families[y, *parents] for y, parents in enumerate(dag)]
        shape = self.design.is_target.shape
        return Changes(*(np.reshape([own[k] for own in found], shape) for k in (0, 1)))

    def mark_equivalents(self, g: Graph, order: np.ndarray) -> str:
        signatures = signatures_of(self.changes(_families(g, order)).kinds != SAME)
        kind = super().mark_equivalents(g, order)
        return "pdag" if mark_experiments(g, order, signatures) else kind

    def account(self, g: Graph, order: np.ndarray) -> dict[str, Any]:
        observed, tested = graph_of(g.marks), graph_of(g.marks)
        super().mark_equivalents(observed, order)
        self.mark_equivalents(tested, order)
        shown = index_pairs(((tested.marks == ARROW) & (observed.marks != ARROW)).T)
        self.problem.grounds.update(dict.fromkeys(shown, EXPERIMENT))
        found = account_of(self.problem, self.design, self.changes(_families(g, order)), self.drift)
        found["environments"]["are_targets_fixed"] = self.is_fixed
        return found


def _families(g: Graph, order: np.ndarray) -> Families:
    place = order.argsort()
    dag: Families = [[] for _ in order]
    for y, x in index_pairs((g.marks != NONE) & (place < place[:, None])):
        dag[y].append(x)
    return dag
