"""Where other methods contradict the graph."""

from typing import Any

from andrey.analysis.rivals import MAX_DEPTH
from andrey.methods.registry import METHODS
from andrey.reporting.study import Study


def facts(study: Study) -> dict[str, Any] | None:
    if not study.rivals:
        return None
    return {
        "rivals": [METHODS[rival.method] for rival in study.rivals if rival.graph],
        "rival_depth": MAX_DEPTH,
        "disputes": study.disputes,
        "contested": sum(bool(edge.mark) for edge, _ in study.disputes),
    }
