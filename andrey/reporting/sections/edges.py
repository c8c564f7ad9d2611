"""The table of the links, and a small plot of each."""

from typing import Any

from andrey.reporting.links import Link
from andrey.reporting.relations import Relation, plainest_relation, relation_of
from andrey.reporting.study import Study

_NEAR_MISS = 0.5
_MOST_PLOTS = 1000


def facts(study: Study) -> dict[str, Any]:
    frequencies = study.result.edges if study.result.resampled else ()
    relations = [(link, _relation(study, link)) for link in study.links[:_MOST_PLOTS]]
    return {
        "relations": [(link, relation) for link, relation in relations if relation],
        "near_misses": [e for e in frequencies if not e.mark and e.adjacency >= _NEAR_MISS],
        "places": _places(study),
    }


def _places(study: Study) -> dict[str, int | None]:
    """Each node's number in the picture, where a series stands for its lags too."""
    places = {name: k for k, name in enumerate(study.variables)}
    return {node: places.get(study.name_and_lag(node)[0]) for node in study.graph.labels}


def _relation(study: Study, link: Link) -> Relation | None:
    """The outcome is always the column that is summarised."""
    if (outcome := study.outcome) and outcome.name in link.edge[::2]:
        return relation_of(study.in_units, link.other(outcome.name), outcome.name, outcome.event)
    return plainest_relation(study.in_units, *link.edge[::2])
