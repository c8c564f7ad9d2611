"""The environments, and what each one changed."""

from typing import Any

from andrey.graphs.targets import environments_in
from andrey.models.environments.base import EXPERIMENT
from andrey.reporting.study import Study


def facts(study: Study) -> dict[str, Any] | None:
    if (found := environments_in(study.result.metadata)) is None:
        return None
    grounds = study.result.attributes.get("grounds", {})
    arrows = [link.edge for link in study.links if link.edge.mark == "-->"]
    return {
        "found": found,
        "changes": found.by_environment(),
        "directed": [edge for edge in arrows if grounds.get(edge[::2]) == EXPERIMENT],
    }
