"""Short forms of the tables, for a page that shows many campaigns."""

from collections.abc import Iterator

from andrey.bench.output.blocks import Listing, Table
from andrey.bench.output.tables import listing, place_of, ratio_cell, result_cell, slowness
from andrey.bench.scoring.yardsticks import YARDSTICKS
from andrey.bench.summaries.grouping import grouped
from andrey.bench.summaries.results import Comparison, Result, Size, Summary
from andrey.bench.wording import NOTHING, count, duration

Cells = dict[tuple[Size, str], str]  # by size and subject

_EMPTY_GRAPH = "Empty graph"


def overview(summary: Summary) -> Iterator[Table]:
    """Errors and time together. A yardstick other than the campaign's is named."""

    def figure(result: Result) -> str:
        time = duration(result.seconds or 0)
        if result.shd is None:
            return time
        is_usual = result.yardstick == summary.yardstick
        remarks = [] if is_usual else [YARDSTICKS[result.yardstick].short]
        remarks += [f"{result.invalid} invalid"] if result.invalid else []
        return f"{count(result.shd)} in {time}" + "".join(f" ({text})" for text in remarks)

    cells: Cells = {}
    for size, results in grouped(summary.results, lambda result: result.size).items():
        most = max(result.datasets for result in results)
        fullest = max(results, key=lambda r: (r.yardstick == summary.yardstick, r.datasets))
        if fullest.empty_shd is not None:
            cells[size, _EMPTY_GRAPH] = count(fullest.empty_shd)
        cells |= {(size, r.solution): result_cell(r, figure, most) for r in results}
    ordered = sorted(summary.results, key=lambda result: (not result.reference, result.solution))
    subjects = [_EMPTY_GRAPH, *(result.solution for result in ordered)]
    caption = f" of one fit. Errors: {YARDSTICKS[summary.yardstick].short}."
    yield _pivot("Errors and time", caption, "Solution", subjects, cells)


def speedups(summary: Summary) -> Iterator[Table]:
    cells: Cells = {}
    for c in summary.comparisons:
        same = f"; {c.same_graph} of {c.graph_pairs}" if c.graph_pairs else ""
        cells[c.size, _subject(c)] = ratio_cell(c) + same
    caption = " (range), and on how many of the datasets the two graphs were the same."
    yield _pivot("Times faster", caption, "Solutions", sorted(s for _, s in cells), cells)


def losses(summary: Summary) -> Iterator[Listing]:
    """Where a reference does worse than a peer or than a graph without edges."""
    peers = {o.solution for o in summary.observations if o.package not in ("andrey", "baseline")}
    found: dict[str, list[str]] = {}
    for c in summary.comparisons:
        if c.other in peers and (facts := _lost(c)):
            found.setdefault(_subject(c), []).append(f"{place_of(c.size)} ({', '.join(facts)})")
    for r in summary.worse_than_empty:
        if r.reference:
            found.setdefault(f"{r.solution} beside the empty graph", []).append(
                f"{place_of(r.size)} ({_against(r.shd or 0, r.empty_shd or 0)})"
            )
    yield listing("Slower or less accurate", found)


def _lost(c: Comparison) -> list[str]:
    facts = slowness(c)
    ours, theirs = c.reference_shd, c.other_shd
    is_alike = c.reference_yardstick == c.other_yardstick
    if is_alike and ours is not None and theirs is not None and ours > theirs:
        facts.append(_against(ours, theirs))
    return facts


def _against(ours: float, theirs: float) -> str:
    return f"errors {count(ours)} against {count(theirs)}"


def _subject(comparison: Comparison) -> str:
    return f"{comparison.reference} beside {comparison.other}"


def _pivot(title: str, caption: str, noun: str, subjects: list[str], cells: Cells) -> Table:
    """Whichever is the longer, the sizes or the subjects, runs down the page."""
    sizes = sorted({size for size, _ in cells})
    subjects = [s for s in dict.fromkeys(subjects) if any((size, s) in cells for size in sizes)]
    rows = [[place_of(size), *(cells.get((size, s), NOTHING) for s in subjects)] for size in sizes]
    if len(subjects) <= len(sizes):
        return Table(title, caption, ["Data", *subjects], rows, 1)
    headings, *turned = map(list, zip([noun, *subjects], *rows, strict=True))
    return Table(title, caption, headings, turned, 1)
