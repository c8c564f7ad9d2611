"""The response of one series to another, adjusted for what a graph with lags says comes first."""

from collections.abc import Sequence
from copy import copy
from itertools import combinations

import numpy as np

from andrey.advice import option
from andrey.analysis.series.inputs import Prepared
from andrey.analysis.series.projections import FEWEST_CLUSTERS, Node, Projection, Projector
from andrey.analysis.series.response import AtStep, Response
from andrey.data.ranks import in_own_units
from andrey.data.selection import select
from andrey.data.series.recipe import Recipe
from andrey.data.series.window import Series
from andrey.errors import InputError, quoted
from andrey.graphs.cycles import reach
from andrey.graphs.lags import links_of, split_name, window_labels
from andrey.graphs.marks import Edge
from andrey.tables.table import Table

_USUAL_HORIZON = 10
_STEPS_PER_HORIZON = 4
_ROWS_PER_CONTROL = 8
_MOST_CONTROLS = 200
_MOST_OPEN = 6
_FEWEST_STEPS = 10
_SHORT_UNITS = "The units are so short that their levels hide part of any response."


def response(
    ready: Prepared,
    shown: Sequence[Edge],
    cause: str,
    outcome: str,
    adjust: Sequence[str] | None,
    horizon: int | None,
    confidence: float,
) -> Response:
    """`shown` are the graph's edges, with those open whose direction is unsure."""
    from scipy.special import stdtrit

    recipe, line = ready.recipe, ready.series.line
    series = copy(ready.series)
    series.table = in_own_units(series.table)
    table = series.rescaled(recipe)
    unused = {**table.left_out, **recipe.left_out}
    for name in (cause, outcome, *(adjust or ())):
        if name in unused:
            raise InputError(f"{name!r} is no series of its own ({unused[name]}).")
    values, columns = _as_numbers(table, set(unused))
    for name in (cause, outcome):
        if len(columns[name]) > 1:
            raise InputError(f"A response needs numbers or two levels, and {name!r} has more.")
    best, sure, unsure = _within_the_step(ready, shown, cause)
    if adjust is not None:
        best, sure, unsure = list(adjust), list(adjust), []
    past = _past_to_hold(ready, columns, [cause, outcome, *sure, *unsure])
    projector = Projector(
        values, line, recipe, columns[cause][0], columns[outcome][0], outcome in recipe.differenced
    )
    scale = (0.01 if cause in recipe.logged else 1) * (100 if outcome in recipe.logged else 1)
    cases = [best, *_other_parents(best, sure, unsure)]
    longest = max(min(max(_USUAL_HORIZON, recipe.lags), line.length // _STEPS_PER_HORIZON), 1)
    steps = []
    for step in range(int(longest if horizon is None else horizon) + 1):
        found: list[Projection | None] = []
        for parents in cases:
            at = projector.at(step, [*past, *((j, 0) for v in parents for j in columns[v])])
            if at and step == 0 and outcome in parents:
                at = at._replace(value=0.0, standard_error=0.0)
            found.append(at)
        if found[0] is None:
            break
        made = [at for at in found if at]
        middles = scale * np.array([at.value for at in made])
        errors = scale * np.array([at.standard_error for at in made])
        widths = errors * stdtrit([at.freedom for at in made], (1 + confidence) / 2)
        lows, highs, middles = (v.tolist() for v in (middles - widths, middles + widths, middles))
        ends, span = (min(lows), max(highs)), (min(middles), max(middles))
        steps.append(AtStep(step, middles[0], *ends, float(errors[0]), *span, made[0].rows))
    if not steps:
        raise InputError(
            f"The response of {outcome!r} to {cause!r} has no estimate: the steps are too few, or "
            "the cause does nothing that its past does not foretell."
        )
    levels = dict(zip(table.names, table.levels, strict=True))
    is_cut = horizon is not None and len(steps) <= horizon
    return Response(
        cause=cause,
        outcome=outcome,
        status="open" if unsure else "identified",
        confidence=float(confidence),
        rise=_rise(cause, levels[cause], recipe),
        scale="percent" if outcome in recipe.logged else "chance" if levels[outcome] else "units",
        steps=tuple(steps),
        has_path=adjust is not None or _has_path(shown, cause, outcome),
        open_edges=tuple((cause, other) for other in unsure),
        adjustment=tuple(best),
        errors="any dependence within a unit"
        if line.unit_count >= FEWEST_CLUSTERS
        else "the dependence between neighbouring steps",
        notes=(
            *_notes(outcome, levels[outcome], unsure, len(steps) - 1 if is_cut else None),
            *[_SHORT_UNITS] * (recipe.unit_levels and line.length < _FEWEST_STEPS),
        ),
    )


def labels_without_a_graph(table: Table, cause: str, outcome: str, adjust: list[str]) -> list[str]:
    """The nodes of an empty graph, with a past if the table has been declared a series."""
    if table.timing is None and not table.lags:
        return [cause, outcome]
    names = [cause, outcome, *adjust]
    return list(
        window_labels(names, Series(select(table, columns=names)).recipe(rescales=True).lags)
    )


def _as_numbers(table: Table, unused: set[str]) -> tuple[np.ndarray, dict[str, list[int]]]:
    """And the columns of each series. A category has one for each level but the first."""
    parts: list[np.ndarray] = []
    columns = {}
    for name, values, levels in zip(table.names, table.values.T, table.levels, strict=True):
        if name not in unused:
            gaps = 0 * values
            own = [gaps + (values == k) for k in range(1, len(levels or ()))]
            columns[name] = list(range(len(parts), len(parts) + max(len(own), 1)))
            parts += own or [values]
    return np.array(parts).T, columns


def _within_the_step(
    ready: Prepared, shown: Sequence[Edge], cause: str
) -> tuple[list[str], list[str], list[str]]:
    """The cause's parents by the best estimate, those that are sure, and those that may be."""

    def parents(edges: Sequence[Edge]) -> list[str]:
        return [a for a, mark, b in edges if mark == "-->" and b == cause and not split_name(a)[1]]

    unsure = [b if a == cause else a for a, mark, b in shown if mark != "-->" and cause in (a, b)]
    return parents(ready.graph.edges()), parents(shown), unsure


def _other_parents(best: list[str], sure: list[str], unsure: list[str]) -> list[list[str]]:
    """With very many open edges, only none of them, each alone, and all."""
    sizes = range(len(unsure) + 1) if len(unsure) <= _MOST_OPEN else (0, 1, len(unsure))
    cases = ([*sure, *some] for size in sizes for some in combinations(unsure, size))
    return [parents for parents in cases if set(parents) != set(best)]


def _past_to_hold(ready: Prepared, columns: dict[str, list[int]], near: list[str]) -> list[Node]:
    """All of it if the rows allow, so that no missed link biases the answer. Otherwise the past
    of the series `near` the question, and their parents."""
    lags = range(1, ready.recipe.lags + 1)
    held = [(name, lag) for lag in lags for name in columns]
    most = min(ready.series.table.rows // _ROWS_PER_CONTROL, _MOST_CONTROLS)
    if sum(len(columns[name]) for name, _ in held) > most:
        links = [k for k in links_of(ready.graph) if k.lag and k.target in near]
        wanted = {(k.source, k.lag) for k in links} | {(v, lag) for v in near[:2] for lag in lags}
        held = [node for node in held if node in wanted]
    return [(j, lag) for name, lag in held for j in columns[name]]


def _has_path(shown: Sequence[Edge], cause: str, outcome: str) -> bool:
    arrows = [(split_name(a)[0], b) for a, _, b in shown]
    arrows += [(b, a) for a, mark, b in shown if mark != "-->"]
    return outcome in reach([cause], lambda v: (b for a, b in arrows if a == v))


def _rise(cause: str, levels: tuple[str, ...] | None, recipe: Recipe) -> str:
    if levels:
        return f"an unexpected switch of {cause!r} from {levels[0]!r} to {levels[1]!r}"
    return f"an unexpected rise of {cause!r} by 1{'% of itself' * (cause in recipe.logged)}"


def _notes(
    outcome: str, levels: tuple[str, ...] | None, unsure: list[str], last: int | None
) -> tuple[str, ...]:
    notes = ["This assumes straight relations, and that no hidden series drives both."]
    if levels:
        notes.append(f"The chance is that of {levels[1]!r} in {outcome!r}.")
    if unsure:
        notes.append(
            f"If you know what acts on the cause within a step, such as {quoted(unsure[:1])}, "
            f"name all of that with {option('adjust')}."
        )
    if last is not None:
        notes.append(f"The series are too short for a response beyond step {last}.")
    return tuple(notes)
