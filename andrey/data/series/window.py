"""The window of a table of series: each row has the present and the steps before it."""

from dataclasses import replace

import numpy as np

from andrey.advice import option
from andrey.data.audit import audited
from andrey.data.audit.dependence import check_dependence
from andrey.data.series.depth import chosen_depth
from andrey.data.series.fixtures import echoes, fixed_columns, is_shared
from andrey.data.series.own_terms import with_own_terms
from andrey.data.series.recipe import Recipe
from andrey.data.series.rows import Terms, Timeline
from andrey.data.series.seasons import with_seasons
from andrey.data.series.short_panels import without_levels
from andrey.data.series.timing import require_own_rows, timing_of
from andrey.data.series.trends import growing, wandering, with_trend
from andrey.errors import InputError, quoted
from andrey.graphs.lags import lagged_name, past_of, window_labels
from andrey.statistics.correlation import correlate
from andrey.tables.profile import profile_of, remember_profile, take_with_profile
from andrey.tables.table import Findings, Table, check_size
from andrey.tables.types import as_numbers
from andrey.tables.words import is_number

FEWEST_WINDOWS = 15
_FEWEST_STEPS_FOR_LEVELS = 4
_UNITS_PER_COLUMN = 4  # with so many, first values can stand in for most of a level
_FEWEST_UNITS_FOR_DATES = 4
_LEAST_SHARE_COMPLETE = 0.8  # with fewer complete windows, the models deal with the gaps
_NOTHING_LEFT = 1e-7  # of a column's deviation
_LEAST_SERIAL_OF_A_WALK = 0.9
_OUTDATED_NOTES = ("serial_rows", "repeated_rows", "far_outliers")


class Series:
    """An audited table with its rows sorted by unit and step."""

    def __init__(self, table: Table, *, finds_codes: bool = True) -> None:
        require_own_rows(table)
        if taken := list(past_of(table.names)):
            raise InputError(f"Rename {quoted(taken)}: such names are kept for the lags.")
        table = audited(replace(table, timing=timing_of(table)), finds_codes=finds_codes)
        assert table.timing is not None
        self.as_given = table
        table = table.at_rows(np.lexsort((table.timing.steps, table.timing.units)))
        self.table = replace(table, values=np.asfortranarray(table.values))
        remember_profile(self.table, profile_of(table))
        assert self.table.timing is not None
        self.timing = self.table.timing
        self.line = Timeline(self.timing.steps, self.timing.units)

    def recipe(self, *, rescales: bool) -> Recipe:
        """What these series need. With `rescales`, logarithms and changes may replace values."""
        table, line, timing = self.table, self.line, self.timing
        self._require_steps(table.lags if isinstance(table.lags, int) else 1)
        left_out = fixed_columns(table, line)
        left_out |= echoes(table, line, {*left_out, *table.left_out})
        recipe = Recipe(1, timing.time, timing.unit, timing.step, left_out=left_out)
        recipe = recipe.changed(
            categorical=[v for v, own in zip(table.names, table.levels, strict=True) if own]
        )
        columns = self._numbers(recipe)
        names, values = np.array(table.names, object)[columns], table.values[:, columns]
        if len(columns) > 1:  # logarithms and changes would hide a derived column
            numbers = take_with_profile(table, columns)
            check_dependence(numbers, correlate(numbers))
        recipe = self._with_levels(names, values, recipe)
        if columns:
            if rescales and (is_growing := growing(values, line)).any():
                recipe = recipe.changed(logged=names[is_growing].tolist())
                values[:, is_growing] = np.log(values[:, is_growing])
            if not recipe.date_levels:
                recipe = with_trend(values, line, with_seasons(values, line, recipe))
            recipe = with_own_terms(values, line, recipe)
            if rescales and (wanders := self._wandering(values, recipe)).any():
                recipe = recipe.changed(differenced=names[wanders].tolist())
                values[:, wanders] = line.changes(values[:, wanders])
                if not recipe.date_levels:
                    recipe = with_trend(values, line, recipe)
                recipe = with_own_terms(values, line, recipe)
        if isinstance(table.lags, int):
            return recipe.changed(lags=table.lags)
        effects = [y for y, name in enumerate(names) if name not in recipe.shared]
        return recipe.changed(lags=chosen_depth(values, effects, line, recipe))

    def wanderers(self, recipe: Recipe) -> list[str]:
        """The series with a unit root, for a recipe that leaves them as they are."""
        columns = self._numbers(recipe)
        if not (profile_of(self.table).serial[columns] > _LEAST_SERIAL_OF_A_WALK).any():
            return []
        wanders = self._wandering(self.table.values[:, columns], recipe)
        return [self.table.names[j] for j in np.compress(wanders, columns)]

    def _wandering(self, values: np.ndarray, recipe: Recipe) -> np.ndarray:
        if self.line.length < 2 * _FEWEST_STEPS_FOR_LEVELS:  # it cannot spare a step
            return np.zeros(values.shape[1], bool)
        return wandering(values, self.line, recipe)

    def _numbers(self, recipe: Recipe) -> list[int]:
        return [j for j in self._varying(self.table, recipe) if not self.table.levels[j]]

    def window(self, recipe: Recipe, depth: int | None = None) -> Table:
        """With `depth` lags, if a method needs more than those of the recipe."""
        table, depth = self.rescaled(recipe), depth or recipe.lags
        d, varying = len(table.names), self._varying(table, recipe)
        rows = self._complete(table, self._require_steps(depth + bool(recipe.differenced)), depth)
        check_size(len(rows), d * (depth + 1))
        blocks, series = np.empty((depth + 1, d, len(rows))), np.zeros((d, table.rows))
        series[varying] = table.values.T[varying]
        for lag, block in enumerate(blocks):
            np.take(series, rows - lag, axis=1, out=block, mode="clip")
        numbers, spent = [j for j in varying if not table.levels[j]], 0
        if recipe.has_terms and numbers:
            spent = self._remove_terms(blocks, numbers, self.line.at(rows), recipe)
        return self._as_table(table, recipe, rows, blocks.reshape(-1, len(rows)).T, spent)

    @staticmethod
    def _remove_terms(
        blocks: np.ndarray, numbers: list[int], line: Timeline, recipe: Recipe
    ) -> int:
        """`blocks` is lags by series by rows. Return how many rows the terms are worth."""
        least = _NOTHING_LEFT * np.nanstd(blocks[0, numbers], axis=1, keepdims=True)
        if recipe.unit_levels and (found := without_levels(blocks[:, numbers], line, recipe)):
            blocks[:, numbers], spent = found
        else:
            terms = Terms(line, recipe)
            for block in blocks:
                block[numbers] = terms.remove(block[numbers].T).T
            spent = terms.count
        for block in blocks:
            block[numbers] *= np.nanstd(block[numbers], axis=1, keepdims=True) > least
        return spent

    def _with_levels(self, names: np.ndarray, values: np.ndarray, recipe: Recipe) -> Recipe:
        """Levels of the dates would take all of a series that the units share, such as a price."""
        line, lags = self.line, self.table.lags if isinstance(self.table.lags, int) else 1
        if line.unit_count == 1:
            return recipe
        is_crowded = len(line.steps) >= _FEWEST_UNITS_FOR_DATES * len(np.unique(line.steps))
        shared = names[is_shared(values, line)].tolist() if is_crowded else []
        has_many = line.unit_count >= _UNITS_PER_COLUMN * values.shape[1] * lags
        fewest = 2 if has_many and not np.isnan(values).any() else _FEWEST_STEPS_FOR_LEVELS
        return recipe.changed(
            unit_levels=round(line.length) - lags >= fewest,
            date_levels=is_crowded and not shared,
            shared=shared,
        )

    def _require_steps(self, lags: int) -> np.ndarray:
        rows = self.line.rows_with_past(lags)
        if len(rows) < FEWEST_WINDOWS:
            fewer = f"Lower {option('lags')}, or take" if lags > 1 else "Take"
            raise InputError(
                f"Too few steps: {len(rows)} rows have the {lags} before them, in the same unit "
                f"and without a hole, and {FEWEST_WINDOWS} are needed. {fewer} the rows as "
                f"independent with {option('lags', 0)}."
            )
        return rows

    def rescaled(self, recipe: Recipe) -> Table:
        """The series with their logarithms and changes."""
        table = self.table
        if recipe.has_terms:
            table = _with_flags_and_scales_as_numbers(table)
        changed = {}
        for j, name in enumerate(table.names):
            values = table.values[:, j]
            if name in recipe.logged:
                if np.nanmin(values) <= 0:
                    raise InputError(f"{name!r} must be positive: the graph is of its logarithm.")
                values = np.log(values)
            if name in recipe.differenced:
                values = self.line.changes(values)
            if name in recipe.logged or name in recipe.differenced:
                changed[j] = values, None
        return table.with_columns(changed)

    def _complete(self, table: Table, rows: np.ndarray, depth: int) -> np.ndarray:
        has_gap = np.isnan(table.values).any(axis=1)
        if not has_gap.any():
            return rows
        complete = rows[~np.any([has_gap[rows - lag] for lag in range(depth + 1)], axis=0)]
        is_enough = len(complete) >= max(_LEAST_SHARE_COMPLETE * len(rows), FEWEST_WINDOWS)
        return complete if is_enough else rows

    @staticmethod
    def _varying(table: Table, recipe: Recipe) -> list[int]:
        unused = {*table.left_out, *recipe.left_out}
        is_varying = np.nanmax(table.values, axis=0) > np.nanmin(table.values, axis=0)
        return [j for j in np.flatnonzero(is_varying).tolist() if table.names[j] not in unused]

    def _as_table(
        self, table: Table, recipe: Recipe, rows: np.ndarray, values: np.ndarray, spent: int
    ) -> Table:
        assert table.findings is not None
        d, depth = len(table.names), values.shape[1] // len(table.names) - 1
        names, lags = window_labels(table.names, depth), range(depth + 1)
        is_flat = ~(np.nanmax(values, axis=0) > np.nanmin(values, axis=0))
        values[:, is_flat] = 0.0
        left_out = {names[j]: "constant" if j < d else "past" for j in np.flatnonzero(is_flat)}
        left_out |= {**table.left_out, **recipe.left_out}
        window = replace(
            table.at_rows(rows),
            names=names,
            values=values,
            levels=tuple(
                None if flat else table.levels[j % d] for j, flat in enumerate(is_flat.tolist())
            ),
            notes=tuple(said for said in table.notes if said.code not in _OUTDATED_NOTES),
            # A shock is no outlier, and what follows it shows the most.
            findings=Findings(
                left_out, window_labels(table.findings.coded, depth), (), table.findings.transform
            ),
            orders={lagged_name(v, k): o for v, o in table.orders.items() for k in lags},
            settled=frozenset(names),
            recipe=recipe,
            share_spent=spent / len(rows),
        )
        return window.take_rows(np.arange(len(rows))) if any(window.levels) else window


def _with_flags_and_scales_as_numbers(table: Table) -> Table:
    """A level or a season can only be taken out of numbers."""
    assert table.findings is not None
    coded = [
        j
        for j, levels in enumerate(table.levels)
        if levels and table.names[j] in table.findings.coded and all(map(is_number, levels))
    ]
    table = as_numbers(table, coded)
    flags = [j for j, levels in enumerate(table.levels) if len(levels or ()) == 2]
    table = table.with_columns({j: (table.values[:, j], None) for j in flags})
    kept = {name for name, levels in zip(table.names, table.levels, strict=True) if levels}
    return replace(table, orders={v: order for v, order in table.orders.items() if v in kept})
