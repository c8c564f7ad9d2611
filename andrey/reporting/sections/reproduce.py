"""The settings, the versions, and fingerprints of the table and the graph."""

import hashlib
import platform
from importlib import metadata
from typing import Any

from andrey.listing import settings_of
from andrey.reporting.study import Study
from andrey.tables.table import Table
from andrey.version import VERSION

_PACKAGES = ("numpy", "numba", "scipy", "pygraphviz")


def facts(study: Study) -> dict[str, Any]:
    versions = {"Andrey": VERSION, "Python": platform.python_version()}
    return {
        "metadata": study.result.metadata,
        "settings": settings_of(study.graph, study.result.metadata),
        "versions": versions | {name: metadata.version(name) for name in _PACKAGES},
        "data_digest": _digest(study.table),
    }


def _digest(table: Table) -> str:
    described = ascii((table.names, table.levels, table.rows)).encode()
    numbers = table.values if table.covariance is None else table.covariance.matrix
    return hashlib.sha256(described + numbers.tobytes()).hexdigest()
