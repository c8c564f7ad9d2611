"""The model that the default chose, and any hidden factors."""

from typing import Any

from andrey.listing import is_categorical
from andrey.reporting.study import Study

_MOST_LOADINGS, _FAINTEST_LOADING = 10, 0.1


def facts(study: Study) -> dict[str, Any] | None:
    if not study.model:
        return None
    factors = []
    for loadings in study.model.get("loadings", ()):
        clear = [item for item in loadings.items() if abs(item[1]) >= _FAINTEST_LOADING]
        clear.sort(key=lambda item: -abs(item[1]))
        factors.append((clear[:_MOST_LOADINGS], len(clear[_MOST_LOADINGS:])))
    return {
        "model": study.model,
        "factors": factors,
        "counts_levels": is_categorical(study.graph, study.result.metadata),
    }
