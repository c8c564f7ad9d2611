"""The keywords that several methods share. `andrey.parameters` has their meanings and values."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    from andrey.knowledge import Knowledge

Names = Iterable[str] | None
Codes = Iterable[str | float] | str | float


class TableKeywords(TypedDict, total=False):
    """Those of `andrey.data.select`, which every method takes."""

    columns: Names
    exclude: Names
    categorical: Names
    continuous: Names
    ordinal: Names | Mapping[str, Iterable[object]]
    missing: Codes | Mapping[str, Codes] | None
    drop_rows: Iterable[int] | None
    transform: str | None
    sample_size: int | None
    counts: str | None
    weights: str | None
    time: str | None
    unit: str | None
    lags: int | str | None
    environment: str | None
    targets: Mapping[Any, Iterable[str] | str] | None


class KnowledgeKeywords(TableKeywords, total=False):
    knowledge: "Knowledge | None"
    first: Names
    last: Names


class TestKeywords(KnowledgeKeywords, total=False):
    outliers: str | None


class _Score(TypedDict, total=False):
    lambda_value: float | None
    edge_cost: float | None
    score_func: str | None
    equivalent_sample_size: float | None
    max_parents: int | None
    model: str | None
    factors: int | None
    outliers: str | None


class ScoreKeywords(_Score, KnowledgeKeywords):
    """Those of every score search."""


KNOWLEDGE_KEYWORDS = ("knowledge", "first", "last")
SCORE_KEYWORDS = tuple(_Score.__annotations__)
