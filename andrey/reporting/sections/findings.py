"""The graph in sentences."""

from typing import Any

from andrey.reporting.relations import plainest_relation
from andrey.reporting.study import Study

_MOST_LINKS, _MOST_OF_MANY = 12, 8


def facts(study: Study) -> dict[str, Any]:
    links, left_out = study.links, study.table.left_out
    linked = {study.name_and_lag(node)[0] for link in links for node in link.edge[::2]}
    sure = [link for link in links if link.is_sure]
    told = links[: _MOST_LINKS if len(links) <= _MOST_LINKS else _MOST_OF_MANY]
    return {
        "sure": len(sure),
        "marks": [link.edge.mark for link in sure],
        "told": [(link, plainest_relation(study.in_units, *link.edge[::2])) for link in told],
        "alone": [v for v in study.variables if v not in linked],
        "left_out": [v for v in study.names if v in left_out],
    }
