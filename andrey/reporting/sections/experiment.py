"""The variables whose setting would settle the directions that are open."""

from typing import Any

from andrey.analysis.experiments.ranking import next_experiment
from andrey.reporting.study import Study

_MOST_CANDIDATES = 8


def facts(study: Study) -> dict[str, Any] | None:
    if study.allows_hidden or "series" in study.result.metadata:
        return None
    found = study.attempt("experiment", lambda: next_experiment(study.shown))
    if found is None or not found.ranking:
        return None
    return {"found": found, "candidates": found.ranking[:_MOST_CANDIDATES]}
