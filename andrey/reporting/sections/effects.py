"""Every effect on the outcome, with what it assumes and adjusts for."""

from typing import Any

from andrey.reporting.study import Study


def facts(study: Study) -> dict[str, Any] | None:
    if study.outcome is None:
        return None
    counted = {*study.causes, *study.table.left_out, study.outcome.name}
    name = study.outcome.name
    linked = {link.other(name) for link in study.links if name in link.pair}
    return {
        "effects": sorted(
            study.effects.values(), key=lambda e: (e.effect.cause not in linked, -e.spread)
        ),
        "unestimated": [name for name in study.causes if name not in study.effects],
        "later": [name for name in study.graph.labels if name not in counted],
    }
