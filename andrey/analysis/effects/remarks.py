"""The notes of an effect: what it assumes, and what in this table puts it in doubt."""

from andrey.advice import is_offered, option
from andrey.analysis.effects.adjustment import Search, descendants
from andrey.analysis.effects.directions import case_against_the_graph
from andrey.analysis.effects.estimation import Estimator
from andrey.analysis.effects.grounds import Grounds
from andrey.analysis.effects.question import FEWEST_AT_A_LEVEL, Question, level_counts
from andrey.analysis.effects.result import Effect
from andrey.errors import InputError, quoted
from andrey.graphs.mixed import to_mixed
from andrey.graphs.structure import GraphStructure
from andrey.listing import figure


def on_the_rows(found: Effect, question: Question, allows_hidden: bool) -> list[str]:
    table = question.table
    fitted = [e for c in found.contrasts for e in c.estimates if e.adjustment is not None]
    if not fitted:
        return []
    hidden = "" if allows_hidden else ", and that no common cause is unmeasured"
    shape = "add up" if table.covariance is None else "are linear and add up"
    notes = [f"This assumes that the effects of different columns {shape}{hidden}."]
    if (rows := min(estimate.rows for estimate in fitted)) < table.rows:
        notes.append(
            f"Rows with a gap in the variables used are left out: {rows:,} of {table.rows:,} "
            "remain."
        )
    counts = level_counts(table, found.cause, found.outcome)
    if rare := [level for level, count in counts.items() if count < FEWEST_AT_A_LEVEL]:
        notes.append(
            f"Under {FEWEST_AT_A_LEVEL} rows have {found.cause!r} at {quoted(rare)}, too few to "
            "trust an interval for that."
        )
    return notes


def on_outliers(count: int) -> list[str]:
    if not count:
        return []
    return [
        f"This leaves out the {count:,} outlying row{'s' * (count > 1)} that the search set aside. "
        f"To use every row, fit again with {option('outliers', 'keep')}."
    ]


def on_ignored_factors(count: int) -> list[str]:
    return ["The search found hidden factors, which this does not adjust for."] if count else []


def on_coarse_columns(found: Effect, latent: list[str]) -> list[str]:
    adjusted = {name for c in found.contrasts for e in c.estimates for name in e.adjustment or ()}
    if not (coarse := sorted(adjusted.intersection(latent))):
        return []
    return [
        f"The search took {quoted(coarse)} for coarse readings of something finer. Adjusting for "
        "a reading leaves a part of the confounding in the estimate."
    ]


def on_a_reversal(
    found: Effect, graph: GraphStructure, search: Search, estimator: Estimator
) -> list[str]:
    """A note, if the graph alone settles that the outcome comes before the cause."""
    if found.status != "identified" or not (case := case_against_the_graph(graph, search)):
        return []
    note = f"The graph makes {found.outcome!r} a cause of {found.cause!r}."
    try:
        switches = estimator.switches([case])
        estimates = estimator.estimates([case], switches[0]) if len(switches) == 1 else ()
    except InputError:
        estimates = ()
    for estimate in estimates:
        points = "" if found.event is None else " percentage points"
        size = figure(found.shown(estimate.value))
        note += f" If {found.cause!r} comes first after all, the effect is about {size}{points}."
    if is_offered("last"):
        advice = option("last", [found.outcome])
        note += f" If {found.outcome!r} causes no other column, fit again with {advice}."
    return [note]


def on_mediators(graph: GraphStructure, search: Search, adjusted: tuple[int, ...]) -> list[str]:
    """A note, if the user adjusts a total effect for what the graph puts after the cause."""
    below = descendants(to_mixed(graph.to_numpy()), search.x)
    if search.is_direct or not (after := [graph.labels[v] for v in adjusted if v in below]):
        return []
    return [
        f"In the graph, {graph.labels[search.x]!r} is a cause of {quoted(after)}. Adjusting for "
        "that can hide a part of the effect, or add a bias."
    ]


def misfit_nearby(grounds: Grounds, search: Search) -> str | None:
    """How the data contradict a PAG around the cause or the outcome, if they do.

    Where paths nearly cancel, tests remove a true edge in every half alike, and the marks near it
    go wrong. Resampling cannot show that, but the independences that the graph implies do.
    """
    graph = grounds.graph
    cause, outcome = graph.labels[search.x], graph.labels[search.y]
    near = {cause, outcome}.union(*(pair for pair in graph.skeleton() if cause in pair))
    for pair in grounds.violations:
        if not near.isdisjoint((pair.source, pair.target)):
            return f"The data contradict the graph near this effect ({pair})."
    return None
