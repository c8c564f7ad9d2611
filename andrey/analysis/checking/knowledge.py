"""Finding the pieces of knowledge that the data speak against.

A search obeys wrong knowledge by adding edges, so its graph may pass every test. What gives the
knowledge away is that a search without it finds a better graph.
"""

import math

from andrey.analysis.checking.result import Contradiction, GraphCheck
from andrey.graphs.lags import past_of, split_name
from andrey.graphs.structure import GraphStructure
from andrey.knowledge import FORBIDDEN, Knowledge
from andrey.methods.default.auto import auto
from andrey.notes import Note, Topic, note
from andrey.tables.table import Table

_STRONG = 6.0  # a difference of BIC: odds of 20 to 1 (Kass and Raftery 1995)
_MOST_SEARCHES = 20
_ENOUGH_ROWS = 100


def contradictions(
    knowledge: Knowledge, graph: GraphStructure, table: Table, tested: GraphCheck
) -> tuple[tuple[Contradiction, ...], list[Note]]:
    """Those pieces, and notes on what was not examined."""
    rules, index = knowledge.rules(table.names), {name: j for j, name in enumerate(table.names)}

    def is_barred(a: str, b: str) -> bool:
        return rules[index[a], index[b]] == FORBIDDEN

    found, past = {}, past_of(table.names) if table.recipe else {}
    for pair in tested.violations:
        a, b = pair.source, pair.target
        if is_barred(a, b) and is_barred(b, a):
            grounds = f"the two are dependent ({pair})"
            found[frozenset((a, b))] = _blame(knowledge, [(a, b), (b, a)], grounds)
    for edge in tested.edges:
        if edge.rows < min(_ENOUGH_ROWS, table.rows / 2):
            continue  # gaps have left too few rows to expect any sign
        for a, b in ((edge.source, edge.target), (edge.target, edge.source)):
            if (a, b) in knowledge.required and edge.p_value > tested.alpha:
                reason = f"{a!r} --> {b!r} is required, but the data show no sign of it ({edge})."
                found[frozenset((a, b))] = Contradiction("required", a, b, reason)
    if graph.kind in ("mag", "pag"):
        return tuple(found.values()), [_directions_not_tested()]

    free, by_tests = auto(table), len(found)
    suspects = [
        (a, b)
        for a, mark, b in free.structure.edges()
        if is_barred(a, b) and (mark == "-->" or is_barred(b, a)) and frozenset((a, b)) not in found
    ]
    suspects.sort(key=sorted)
    # The more directions are on trial, the likelier it is that chance speaks against one.
    on_trial = sum(is_barred(a, b) or is_barred(b, a) for a, _, b in free.structure.edges())
    bar = _STRONG + math.log(max(on_trial, 1))
    for a, b in suspects[:_MOST_SEARCHES]:
        barred = [(a, b), (b, a)] if is_barred(b, a) and a not in past else [(a, b)]
        bound = auto(table, knowledge=Knowledge(forbidden=barred))
        if (loss := bound.metadata["score"] - free.metadata["score"]) > bar:
            link = "an edge between them" if barred[1:] else f"{a!r} --> {b!r}"
            grounds = f"the best graph has {link}, and scores {loss:,.1f} worse without it"
            found[frozenset((a, b))] = _blame(knowledge, barred, grounds)
    notes = []
    if len(found) > by_tests:
        notes.append(_best_graph_assumes())
    if unexamined := len(suspects[_MOST_SEARCHES:]):
        notes.append(_knowledge_not_examined(unexamined))
    return tuple(found.values()), notes


@note(Topic.MODEL)
def _directions_not_tested() -> str:
    return "The directions in the knowledge are not tested: a hidden cause could explain any."


@note(Topic.MODEL)
def _best_graph_assumes() -> str:
    return (
        "The best graph assumes linear relations and no hidden cause. Where your knowledge is "
        "sure, doubt those instead."
    )


@note(Topic.SEARCH)
def _knowledge_not_examined(count: int) -> str:
    return f"The best graph breaks the knowledge in {count} places not examined."


def _blame(knowledge: Knowledge, barred: list[tuple[str, str]], grounds: str) -> Contradiction:
    """The most explicit piece that bars one of these arrows."""
    for a, b in barred:
        if {(a, b), (split_name(a)[0], b)}.intersection(knowledge.forbidden):
            return Contradiction("forbidden", a, b, f"{a!r} --> {b!r} is forbidden, but {grounds}.")
    a, b = barred[0]
    if (b, a) in knowledge.required:
        return Contradiction("required", b, a, f"{b!r} --> {a!r} is required, but {grounds}.")
    return Contradiction("tiers", b, a, f"{b!r} is in an earlier tier than {a!r}, but {grounds}.")
