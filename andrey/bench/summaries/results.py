"""What a summary holds."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Size(NamedTuple):
    """A row of the tables: datasets that differ only in their seed."""

    dataset: str
    d: int
    n: int


@dataclass(frozen=True)
class Result:
    """One solution at one size. The figures cover the datasets on which it finished."""

    size: Size
    solution: str
    reference: bool
    datasets: int
    finished: int
    failures: tuple[str, ...]
    seconds: float | None
    peak_mb: float | None
    extra_mb: float | None
    by_endpoints: bool
    shd: float | None  # by the yardstick
    empty_shd: float | None
    skeleton_f1: float | None
    bic: float | None
    invalid: int
    yardstick: str
    wall_seconds: float
    metrics: dict[str, float] = field(hash=False)


@dataclass(frozen=True)
class Observation:
    """One solution on one dataset, in however many runs. A failure has no errors or seconds."""

    size: Size
    seed: int | None
    data_family: str
    data_point: dict[str, Any]
    solution: str
    package: str
    method: str
    family: str
    point: dict[str, Any]
    reference: bool
    yardstick: str
    errors: float | None
    empty_errors: int | None
    seconds: float | None
    metrics: dict[str, float]


@dataclass(frozen=True)
class Comparison:
    """A reference beside another solution, on the datasets where both ran in the same run."""

    size: Size
    reference: str
    other: str
    pairs: int  # datasets on which both finished
    ratio: float | None  # the other's time over the reference's
    lowest_ratio: float | None
    highest_ratio: float | None
    only_reference_finished: int
    only_other_finished: int
    failures: tuple[str, ...]
    graph_pairs: int
    same_graph: int
    bic_pairs: int
    bic_as_good: int  # pairs in which the reference's BIC is no higher
    reference_shd: float | None
    other_shd: float | None
    empty_shd: float | None
    reference_yardstick: str
    other_yardstick: str


@dataclass(frozen=True)
class PairResult:
    """One solution on one set of cause-effect pairs. Intervals cannot be pooled over seeds."""

    size: Size
    seed: int | None
    solution: str
    failure: str | None
    seconds: float
    metrics: dict[str, float | None]  # of the first repeat


@dataclass(frozen=True)
class Summary:
    campaign: str
    campaign_hash: str
    runs: tuple[str, ...]
    cpus: tuple[str, ...]
    threads: tuple[int, ...]
    versions: tuple[str, ...]
    commits: tuple[str, ...]
    bic_penalty: float
    results: tuple[Result, ...]
    comparisons: tuple[Comparison, ...]
    pair_results: tuple[PairResult, ...]
    yardstick: str  # of most results; those that lack it have another
    timed: bool
    added_metrics: tuple[str, ...]
    observations: tuple[Observation, ...]

    @property
    def reference_slower(self) -> list[Comparison]:
        return [c for c in self.comparisons if (c.ratio or 1) < 1 or c.only_other_finished]

    @property
    def worse_than_empty(self) -> list[Result]:
        return [r for r in self.results if r.shd is not None and r.shd > (r.empty_shd or 0)]
