"""The checks that run before every fit."""

from andrey.data.table import Table
from andrey.data.types import infer_types


def audited(table: Table) -> Table:
    """The table with its types settled."""
    return infer_types(table)[0]
