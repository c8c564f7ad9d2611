"""The series that a graph with lags speaks of, prepared as they were for its fit."""

from dataclasses import replace
from typing import NamedTuple

from andrey.analysis.plan import Plan
from andrey.data.selection import select
from andrey.data.series.recipe import Recipe
from andrey.data.series.window import Series
from andrey.errors import InputError, quoted
from andrey.graphs.lags import depth_of, is_of_series, past_of, series_names, with_depth
from andrey.graphs.structure import GraphStructure
from andrey.tables.table import Table


class Prepared(NamedTuple):
    graph: GraphStructure  # over every series at every lag
    series: Series
    recipe: Recipe

    def window(self, depth: int = 1) -> Table:
        """Its columns are the graph's nodes, or reach `depth` times as far back."""
        return self.series.window(self.recipe, depth * self.recipe.lags)


def speaks_of_series(graph: GraphStructure, table: Table) -> bool:
    """A table may also hold lags that were made by hand, under such names."""
    return any(name not in table.names for name in past_of(graph.labels))


def prepared(graph: GraphStructure, plan: Plan, table: Table) -> Prepared:
    """`table` has had the plan's steps. A graph of the user's own gets a recipe as a fit would."""
    names, recipe = series_names(graph.labels), plan.series
    if not is_of_series(graph):
        raise InputError(
            "In a graph with lags, each edge from the past must be an arrow to the present."
        )
    if lacking := [name for name in names if name not in table.names]:
        raise InputError(f"The data lack the columns {quoted(lacking)}.")
    lags = max(depth_of(graph.labels), 1)
    if recipe is not None and table.timing is None:
        in_index = getattr(table.index, "names", ())
        roles = {"time": recipe.time, "unit": recipe.unit}
        if not (in_index and any(v is not None and v not in table.names for v in roles.values())):
            table = select(table, time=recipe.time, unit=recipe.unit)
    choice: dict[str, object] = {"columns": names}
    if plan.categorical is not None and recipe is not None:
        choice["categorical"] = recipe.categorical
        untyped = {*recipe.categorical, *plan.left_out}
        choice["continuous"] = [name for name in names if name not in untyped]
    if not (table.findings and table.findings.transform):
        choice["transform"] = plan.transform
    series = Series(replace(select(table, **choice), lags=lags))  # type: ignore[arg-type]
    recipe = series.recipe(rescales=True) if recipe is None else recipe.changed(lags=lags)
    return Prepared(with_depth(graph, names, lags), series, recipe)
