"""What is known of a window: the order of time, and what the user says of the series."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from andrey.errors import InputError
from andrey.graphs.lags import past_of, split_name
from andrey.knowledge import FORBIDDEN, REQUIRED, Knowledge, for_columns, from_stored
from andrey.tables.table import Table


class WindowKnowledge(Knowledge):
    """Tiers and forbidden edges hold at every lag, and a required edge within a step.

    An edge from a node such as `x[t-2]` speaks of that lag alone.
    """

    of_series: Knowledge
    shared: list[str]  # the series that are the same in all units
    dated: dict[str, list[tuple[str, ...]]]  # the edges that name a lag

    def __init__(self, known: Knowledge | None, window: Table) -> None:
        past = past_of(window.names)
        present = [name for name in window.names if name not in past]
        known = known or Knowledge()
        edges = {"required": known.required, "forbidden": known.forbidden}
        dated = {kind: [e for e in own if past_of(e)] for kind, own in edges.items()}
        for cause, effect in dated["required"]:
            if past_of([effect]) or cause not in past:
                raise InputError(
                    f"The required edge {cause!r} --> {effect!r} must lead to the present, from "
                    f"no more than {window.recipe.lags} steps before."
                )
        named = [name for own in dated.values() for edge in own for name in past_of(edge)]
        excluded = [*window.excluded, *(v for v in named if split_name(v)[0] in present)]
        of_series = for_columns(known, present, excluded)
        super().__init__(tiers=of_series.tiers, first=of_series.first, last=of_series.last)
        for kind, own in dated.items():
            object.__setattr__(self, kind, (*getattr(of_series, kind), *own))
        object.__setattr__(self, "of_series", of_series)
        object.__setattr__(self, "shared", window.recipe.shared)
        object.__setattr__(self, "dated", dated)

    def rules(self, columns: Sequence[str]) -> np.ndarray:
        series, lags = zip(*map(split_name, columns), strict=True)
        number = {name: k for k, name in enumerate(dict.fromkeys(series))}
        owners, is_past = np.array([number[name] for name in series]), np.array(lags) > 0
        in_step = at_any_lag = self.of_series.rules(list(number))
        if self.of_series.required:
            at_any_lag = _without_required(self.of_series).rules(list(number))
        rules = np.full((len(columns),) * 2, FORBIDDEN, np.int8)
        to_series = np.where(is_past[:, None], at_any_lag[owners], in_step[owners])
        rules[:, ~is_past] = to_series[:, owners[~is_past]]
        is_shared = np.array([name in self.shared for name in number])[owners]
        rules[:, is_shared] = np.where(rules[:, is_shared] == REQUIRED, REQUIRED, FORBIDDEN)
        index = {name: j for j, name in enumerate(columns)}
        for kind, rule in (("forbidden", FORBIDDEN), ("required", REQUIRED)):
            for cause, effect in self.dated[kind]:
                if cause in index and effect in index:
                    rules[index[cause], index[effect]] = rule
        np.fill_diagonal(rules, 0)
        return rules

    def to_dict(self) -> dict[str, list[Any]]:
        """What the user said, which is nothing if it is empty."""
        fields = self.of_series.to_dict()
        for kind, edges in self.dated.items():
            fields[kind] += map(list, edges)
        return fields if any(fields.values()) else {}


def _without_required(known: Knowledge) -> Knowledge:
    """An edge that is required within a step leaves both ways open at other lags."""
    return from_stored(known.to_dict() | {"required": ()})
