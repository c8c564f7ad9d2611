"""The way from a table to a search's numbered variables, and back to a labelled result."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from andrey.compiled import kernel
from andrey.data.audit.roles import CONSTANT
from andrey.errors import InputError, quoted
from andrey.graphs.lags import split_name
from andrey.graphs.marks import NONE
from andrey.graphs.structure import GraphStructure
from andrey.knowledge import NO_TIER, REQUIRED, Knowledge, tier_numbers
from andrey.notes import Note, Topic, as_metadata, note
from andrey.result import StructureOutput
from andrey.statistics.gaps import gap_counts, gaps_note
from andrey.tables.table import Table
from andrey.version import VERSION


@dataclass(eq=False)
class Problem:
    table: Table
    columns: np.ndarray  # the table's position of each variable of the search
    knowledge: Knowledge | None
    rules: np.ndarray  # the knowledge, over the search's variables
    notes: list[Note]
    missing: dict[str, Any] = field(default_factory=dict)  # the gaps, and how they were treated
    # What an arrow rests on, by cause and effect, if that is more than the independences.
    grounds: dict[tuple[int, int], str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        table: Table,
        columns: np.ndarray,
        knowledge: Knowledge | None,
        reason: str = "Constant",
    ) -> "Problem":
        """A search over `columns`, in that order. `reason` says why the others are left out."""
        constant, notes = [], list(table.notes)
        if len(columns) < len(table.names):
            constant = sorted(set(range(len(table.names))).difference(columns.tolist()))
            roles = table.left_out
            names = [table.names[j] for j in constant]
            names = [name for name in names if roles.get(name, CONSTANT) == CONSTANT]
            if names:
                notes.append(_constant(names, reason))
        if knowledge is None:
            return cls(table, columns, None, np.zeros((len(columns),) * 2, np.int8), notes)
        rules = knowledge.rules(table.names)
        for j in constant:
            if REQUIRED in rules[j] or REQUIRED in rules[:, j]:
                raise InputError(
                    f"{table.names[j]!r} is constant or left out, so no edge can be required of it."
                )
        return cls(table, columns, knowledge, rules.take(columns, 0).take(columns, 1), notes)

    @property
    def rows(self) -> int:
        return self.table.effective_rows

    @cached_property
    def is_given(self) -> np.ndarray:
        """The variables that the model conditions on and does not explain: a window's past."""
        if self.table.recipe is None:
            return np.zeros(len(self.columns), bool)
        return np.array([split_name(name)[1] > 0 for name in self.names()], bool)

    def note_gaps(self, table: Table, user: str, treatment: str) -> None:
        """Say, once, what is missing from `table` and what the "tests" or "score" do about it."""
        if not self.missing:
            self.missing["cells"] = gap_counts(table)
        self.missing[user] = treatment
        said = gaps_note(
            table, [self.missing[u] for u in ("rows", "tests", "score") if u in self.missing]
        )
        self.notes[:] = [*(other for other in self.notes if other.code != said.code), said]

    def without_knowledge(self) -> "Problem":
        """The same variables, and the same list of notes."""
        return replace(self, knowledge=None, rules=np.zeros(self.rules.shape, np.int8))

    def names(self) -> np.ndarray:
        """The name of each variable, as an array to index."""
        return np.array(self.table.names, object)[self.columns]

    def by_name(self, values: dict[tuple[int, int], Any]) -> dict[tuple[str, str], Any]:
        names = self.names().tolist()
        return {(names[x], names[y]): value for (x, y), value in values.items()}

    def tiers(self) -> np.ndarray:
        """The tier of each variable, or `NO_TIER`."""
        if self.knowledge is None:
            return np.full(len(self.columns), NO_TIER)
        return tier_numbers(self.knowledge, self.names())

    def path_tiers(self) -> np.ndarray:
        """The tiers that a causal order must follow, beyond what `rules` say of single edges.

        A path can only get round the rules through a variable that is in no tier.
        """
        tiers = self.tiers()
        return tiers if NO_TIER in tiers else np.full(len(tiers), NO_TIER)

    def output(
        self, marks: np.ndarray, kind: str, algorithm: str, params: dict[str, Any], **extra: Any
    ) -> StructureOutput:
        """The result for marks over the search's variables, which the search vouches for."""
        in_table = np.zeros((len(self.table.names),) * 2, np.int8)
        _scatter(marks, self.columns, in_table)
        params = {k: v.item() if isinstance(v, np.generic) else v for k, v in params.items()}
        found = self.table.findings
        if found and found.outlying_rows is not None:
            params["outliers"] = "drop"
        if self.knowledge is not None:
            params["knowledge"] = self.knowledge.to_dict()
        metadata = {
            "algorithm": algorithm,
            "params": params,
            **as_metadata(self.notes),
            "version": VERSION,
            "rows": self.table.rows,
            "categorical": [
                n for n, levels in zip(self.table.names, self.table.levels, strict=True) if levels
            ],
            **({"left_out": left_out} if (left_out := self.table.left_out) else {}),
            **({"missing": self.missing} if self.missing else {}),
            **({"transform": found.transform} if found and found.transform else {}),
            **extra,
        }
        result = StructureOutput(GraphStructure(in_table, kind, self.table.names), None, metadata)
        return (
            result.with_attribute("grounds", self.by_name(self.grounds)) if self.grounds else result
        )


@note(Topic.TABLE)
def _constant(columns: list[str], reason: str) -> str:
    return f"{reason}, and so left without edges: {quoted(columns, len(columns))}."


@kernel
def _scatter(marks: np.ndarray, columns: np.ndarray, in_table: np.ndarray) -> None:
    for i in range(len(marks)):
        for j in range(len(marks)):
            if marks[i, j] != NONE:
                in_table[columns[i], columns[j]] = marks[i, j]
