"""The parts of a summary, by the names that a page can ask for."""

from collections.abc import Callable, Iterable
from functools import partial

from andrey.bench.output import digests, pair_tables, study_tables, tables
from andrey.bench.output.blocks import Block, Listing
from andrey.bench.scoring.yardsticks import CHOICES
from andrey.bench.summaries.results import Summary

Section = Callable[[Summary], Iterable[Block]]

SECTIONS: dict[str, Section] = {
    "speed": tables.speed,
    "accuracy": tables.accuracy,
    **{name: partial(tables.by_another_yardstick, yardstick=name) for name in CHOICES},
    "skeleton": tables.skeleton,
    "links": tables.links,
    "spread": study_tables.spread,
    "shares": study_tables.shares,
    "tests": study_tables.tests,
    "ranks": study_tables.ranks,
    "confidence": study_tables.confidence,
    "sortability": study_tables.sortability,
    "directions": pair_tables.directions,
    "decisions": pair_tables.decisions,
    "calibration": pair_tables.calibration,
    "ratios": tables.ratios,
    "memory": tables.memory,
    "caps": tables.caps,
    "findings": tables.findings,
}
# These repeat the others in less room, so a whole summary leaves them out.
DIGESTS: dict[str, Section] = {
    "overview": digests.overview,
    "speedups": digests.speedups,
    "losses": digests.losses,
}


def blocks_of(summary: Summary, sections: Iterable[str] = SECTIONS) -> list[Block]:
    """Those that have something to show."""
    blocks = [block for name in sections for block in (SECTIONS | DIGESTS)[name](summary)]
    return [block for block in blocks if isinstance(block, Listing) or block.rows]
