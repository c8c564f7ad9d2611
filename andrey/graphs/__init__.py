"""Graphs as endpoint marks. Nothing here knows of data."""

from andrey.graphs.marks import Edge
from andrey.graphs.structure import GraphStructure

__all__ = ["Edge", "GraphStructure"]
