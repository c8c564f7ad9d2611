"""What was done to the series, in words."""

from andrey.advice import is_offered, option
from andrey.data.series.recipe import Recipe
from andrey.data.series.seasons import main_periods
from andrey.data.series.spacing import step_text
from andrey.errors import quoted
from andrey.notes import Note, Topic, note
from andrey.tables.table import Table

_TRENDS = {1: "a straight trend", 2: "a curved trend"}


def summary_of(recipe: Recipe, window: Table) -> str:
    """For `metadata["series"]`, and the listing."""
    assert window.timing is not None
    parts = [f"{window.rows:,} steps with {recipe.lags} lag{'s' * (recipe.lags > 1)}"]
    if recipe.unit is not None:
        parts[0] += f", in {len(set(window.timing.units.tolist())):,} units of {recipe.unit!r}"
    if recipe.time is not None:
        parts.append(f"{recipe.time!r} goes up by {step_text(recipe.step)}")
    if recipe.logged:
        parts.append(f"logarithms of {quoted(recipe.logged, 12)}, which grow in proportion")
    if recipe.differenced:
        parts.append(
            f"changes of {quoted(recipe.differenced, 12)}, which have no level to return to"
        )
    if terms := taken_out(recipe):
        parts.append(f"taken out: {', '.join(terms)}")
    return "; ".join(parts)


def taken_out(recipe: Recipe) -> list[str]:
    terms = ["each unit's own level"] * recipe.unit_levels
    terms += ["each unit's own trend"] * recipe.unit_trends
    terms += [f"each unit's own season of {p:.4g} steps" for p in main_periods(recipe.unit_seasons)]
    terms += ["what all units share at each step, such as a trend or season"] * recipe.date_levels
    terms += [_TRENDS[min(recipe.trend, 2)]] if recipe.trend else []
    return terms + [f"a season of {period:.4g} steps" for period in main_periods(recipe.seasons)]


def notes_on(recipe: Recipe, window: Table) -> list[Note]:
    notes = [] if recipe.is_told else [_taken_as_series(recipe.time, recipe.unit)]
    if recipe.left_out:
        notes.append(_no_series(list(recipe.left_out), list(recipe.left_out.values())))
    if recipe.shared:
        notes.append(_shared_series(recipe.shared))
    if recipe.unit is not None and not recipe.unit_levels and window.timing:
        if window.timing.units.any():
            notes.append(_too_short_for_levels())
    width = len(window.names) // (recipe.lags + 1)
    categories = [
        v for v, levels in zip(window.names[:width], window.levels, strict=False) if levels
    ]
    if recipe.has_terms and categories:
        notes.append(_categories_keep_terms(categories))
    return notes


@note(Topic.TABLE)
def _taken_as_series(time: str | None, unit: str | None) -> str:
    order = "in the order of the rows" if time is None else f"in the order of {time!r}"
    units = "" if unit is None else f", for each {unit!r}"
    advice = f" {option('lags', 0)} takes the rows as independent." if is_offered("lags") else ""
    return (
        f"Each row follows on from the one before, so the table was taken as time series, {order}"
        f"{units}.{advice}"
    )


@note(Topic.TABLE)
def _no_series(columns: list[str], roles: list[str]) -> str:
    listed = ", ".join(f"{name!r} ({role})" for name, role in zip(columns, roles, strict=True))
    return f"No series of their own, and so left without edges: {listed}."


@note(Topic.DEPENDENT_ROWS)
def _shared_series(columns: list[str]) -> str:
    return (
        f"The same in all units at each step, and so given no causes: {quoted(columns, 10)}. "
        "Anything else that all units share, beyond a trend or season, can pass for links."
    )


@note(Topic.DEPENDENT_ROWS)
def _too_short_for_levels() -> str:
    return (
        "The units have too few steps for a level of their own. Lasting differences between them "
        "can pass for links."
    )


@note(Topic.DEPENDENT_ROWS)
def _categories_keep_terms(columns: list[str]) -> str:
    return (
        f"Levels, trends and seasons cannot be taken out of categories, so they may make links "
        f"among {quoted(columns, 5)}."
    )
