"""Choosing and auditing a table's columns, and the public names for tables and datasets."""

from andrey.data.selection import select
from andrey.datasets.packaged import DATASETS, load_dataset
from andrey.datasets.simulation import REGIMES, Dataset, simulate
from andrey.tables.conversion import as_table
from andrey.tables.reading import read_table
from andrey.tables.table import Table

__all__ = [
    "DATASETS",
    "REGIMES",
    "Dataset",
    "Table",
    "as_table",
    "load_dataset",
    "read_table",
    "select",
    "simulate",
]
