"""The typed table, files, checks, simulators and published datasets."""

from andrey.data.conversion import as_table
from andrey.data.datasets import DATASETS, load_dataset
from andrey.data.reading import read_table
from andrey.data.selection import select
from andrey.data.simulation import REGIMES, Dataset, simulate
from andrey.data.table import Table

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
