"""The sections of a report, in their order.

To add one, write `templates/ID.html` and a function from the study to what that template reads, and
list both here. A section whose function returns None is left out. Templates hold all the wording.
Beside its own facts, each has `study`, `option`, `SURE`, and the macros `w` (words.html) and
`plots` (plots.html).
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from andrey.reporting.sections import (
    assumptions,
    audit,
    drivers,
    edges,
    effects,
    environments,
    experiment,
    findings,
    graph,
    methods,
    model,
    next_steps,
    reproduce,
    series,
)
from andrey.reporting.study import Study


class Section(NamedTuple):
    id: str  # of its element, and the name of its template
    heading: str  # "{outcome}" stands for that variable's name
    facts: Callable[[Study], dict[str, Any] | None]


SECTIONS = (
    Section("drivers", "What drives {outcome}", drivers.facts),
    Section("responses", "What drives {outcome}", series.response_facts),
    Section("findings", "What was found", findings.facts),
    Section("next", "What to run next", next_steps.facts),
    Section("graph", "The graph", graph.facts),
    Section("environments", "The environments", environments.facts),
    Section("experiment", "What to set next", experiment.facts),
    Section("effects", "Effects", effects.facts),
    Section("edges", "The links", edges.facts),
    Section("series", "The series", series.facts),
    Section("model", "The model", model.facts),
    Section("audit", "The data", audit.facts),
    Section("assumptions", "Assumptions", assumptions.facts),
    Section("methods", "Other methods", methods.facts),
    Section("reproduce", "To reproduce this", reproduce.facts),
)
