"""The typed table, files, checks, simulators and published datasets."""

from andrey.data.datasets import DATASETS, load_dataset
from andrey.data.reading import read_table
from andrey.data.simulation import REGIMES, Dataset, simulate
from andrey.data.table import Table, as_table
from andrey.data.types import select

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
