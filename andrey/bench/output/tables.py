"""The tables of every campaign: time, errors, paired comparisons, memory, caps and losses."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from andrey.bench.output.blocks import Listing, Table
from andrey.bench.scoring.yardsticks import YARDSTICKS
from andrey.bench.summaries.grouping import grouped
from andrey.bench.summaries.results import Comparison, Result, Size, Summary
from andrey.bench.wording import NOTHING, count, duration, three_figures

SIZE_HEADINGS = ("Data", "d", "n")


def conditions(summary: Summary) -> str:
    threads = ", ".join(map(str, summary.threads))
    facts = [
        f"CPU: {', '.join(summary.cpus)}",
        f"Threads: {threads}",
        f"Packages: {', '.join(summary.versions)}" if summary.versions else "",
        f"Commit: {', '.join(summary.commits)}" if summary.commits else "",
        f"Runs: {len(summary.runs)}",
    ]
    return ". ".join(filter(None, facts)) + "."


def speed(summary: Summary) -> Iterator[Table]:
    caption = (
        " of one fit." if summary.timed else " of one fit, roughly: the fits ran side by side."
    )
    yield _by_solution("Time", caption, summary.results, lambda r: duration(r.seconds or 0))


def accuracy(summary: Summary) -> Iterator[Table]:
    """A table for each yardstick, since graphs that lack the one wanted must not be mixed in."""
    graphless = {r.solution for r in summary.results if r.finished and r.shd is None}
    graphless -= {r.solution for r in summary.results if r.shd is not None}
    results = [
        r for r in summary.results if r.empty_shd is not None and r.solution not in graphless
    ]
    by_yardstick = grouped(results, lambda result: result.yardstick)
    for yardstick in sorted(by_yardstick, key=lambda name: (name != summary.yardstick, name)):
        yield _errors(by_yardstick[yardstick], yardstick)


def by_another_yardstick(summary: Summary, yardstick: str) -> Iterator[Table]:
    """Only where it can judge every result that the summary's own yardstick does."""
    results = [r for r in summary.results if r.yardstick == summary.yardstick]
    having = {r.solution for r in results if r.shd is not None}
    results = [r for r in results if r.solution in having and r.empty_shd is not None]
    is_known = all(yardstick in r.metrics for r in results if r.shd is not None)
    if is_known and yardstick != summary.yardstick:
        yield _errors([replace(r, shd=r.metrics.get(yardstick)) for r in results], yardstick)


def _errors(results: list[Result], yardstick: str) -> Table:
    def empty_graph(size: Size) -> str:
        errors = sorted(r.empty_shd or 0 for r in results if r.size == size)
        return " to ".join(dict.fromkeys(map(count, (errors[0], errors[-1]))))

    def shd(result: Result) -> str:
        if result.shd is None:
            return "not scored"
        return count(result.shd) + (f" ({result.invalid} invalid)" if result.invalid else "")

    _, title, meaning, _ = YARDSTICKS[yardstick]
    caption = f" {meaning}; lower is better."
    return _by_solution(title, caption, results, shd, ("Empty graph", empty_graph))


def skeleton(summary: Summary) -> Iterator[Table]:
    results = [result for result in summary.results if result.skeleton_f1 is not None]
    caption = ", which ignores directions; higher is better."
    yield _by_solution("Skeleton F1", caption, results, lambda r: f"{r.skeleton_f1:.2f}")


def links(summary: Summary) -> Iterator[Table]:
    results = [result for result in summary.results if "link_f1" in result.metrics]
    caption = " of the links between series, each with its lag and direction; higher is better."
    yield _by_solution("F1", caption, results, lambda r: f"{r.metrics['link_f1']:.2f}")


def memory(summary: Summary) -> Iterator[Table]:
    def megabytes(result: Result) -> str:
        extra = "" if result.extra_mb is None else f" (+{result.extra_mb:,.0f})"
        return f"{result.peak_mb or 0:,.0f}{extra}"

    caption = " in MB, with what the fit added to the loaded package and data."
    of_pairs = {result.size for result in summary.pair_results}
    data = (
        "Data, MB",
        lambda size: NOTHING if size in of_pairs else three_figures(size.n * size.d * 8 / 1e6),
    )
    if summary.timed:
        yield _by_solution("Peak memory", caption, summary.results, megabytes, data)


def _by_solution(
    title: str,
    caption: str,
    results: Sequence[Result],
    figure: Callable[[Result], str],
    *size_columns: tuple[str, Callable[[Size], str]],
) -> Table:
    """A row for each size and a column for each solution."""
    ordered = sorted(results, key=lambda result: (not result.reference, result.solution))
    solutions = list(dict.fromkeys(result.solution for result in ordered))
    rows = []
    for size in dict.fromkeys(result.size for result in results):
        found = {result.solution: result for result in results if result.size == size}
        most = max(result.datasets for result in found.values())
        cells = [result_cell(found[s], figure, most) if s in found else NOTHING for s in solutions]
        rows.append([*size_cells(size), str(most), *(f(size) for _, f in size_columns), *cells])
    headings = [*SIZE_HEADINGS, "Datasets", *(name for name, _ in size_columns)]
    return Table(title, caption, headings + solutions, rows, len(SIZE_HEADINGS))


def result_cell(result: Result, figure: Callable[[Result], str], datasets: int) -> str:
    if not result.finished:
        return "; ".join(result.failures)
    partial = f" (on {result.finished})" if result.finished < datasets else ""
    return "; ".join([figure(result) + partial, *result.failures])


def caps(summary: Summary) -> Iterator[Table]:
    rows = []
    seeds = {
        size: {o.seed for o in own}
        for size, own in grouped(summary.observations, lambda o: o.size).items()
    }
    ordered = sorted(summary.results, key=lambda result: (not result.reference, result.solution))
    for solution, results in grouped(ordered, lambda result: result.solution).items():
        started = {result.size: result.datasets for result in results}
        limits = ", ".join(f"{cap:g} s" for cap in sorted({r.wall_seconds for r in results}))
        total = sum(min(started.get(size, 0), len(own)) for size, own in seeds.items())
        never = "; ".join(
            f"{size.dataset}, d = {size.d:,}" for size in seeds if size not in started
        )
        rows.append(
            [solution, limits, f"{total} of {sum(map(len, seeds.values()))}", never or NOTHING]
        )
    headings = ["Solution", "Wall cap", "Datasets started", "Never started on"]
    yield Table("Caps", " on start-up, warm-up and fit together.", headings, rows, 1)


def ratios(summary: Summary) -> Iterator[Table]:
    headings = [*SIZE_HEADINGS, "Solution", "Beside", "Pairs", "Times faster (range)"]
    headings += ["Same graph", "BIC as good", "Errors: solution / beside / empty"]
    rows = [
        [
            *size_cells(c.size),
            c.reference,
            c.other,
            str(c.pairs),
            ratio_cell(c),
            f"{c.same_graph} of {c.graph_pairs}" if c.graph_pairs else NOTHING,
            f"{c.bic_as_good} of {c.bic_pairs}" if c.bic_pairs else NOTHING,
            _three_errors(c, summary.yardstick),
        ]
        for c in sorted(summary.comparisons, key=lambda c: (c.reference, c.other))
    ]
    if len(summary.pair_results) >= sum(result.datasets for result in summary.results):
        # No solution returns a graph. "Pairs" would be ambiguous here.
        headings = [*SIZE_HEADINGS, "Solution", "Beside", "Datasets", "Times faster (range)"]
        yield Table("Paired times.", "", headings, [row[: len(headings)] for row in rows], 5)
        return
    caption = (
        f" Errors: {YARDSTICKS[summary.yardstick].short}. "
        f"BIC penalty: {summary.bic_penalty:g} x textbook."
    )
    yield Table("Paired comparisons.", caption, headings, rows, 5)


def _three_errors(comparison: Comparison, usual: str) -> str:
    """A yardstick other than the usual one is named."""

    def label(yardstick: str) -> str:
        return "" if yardstick == usual else f" ({YARDSTICKS[yardstick].short})"

    ours, theirs, empty = (
        NOTHING if shd is None else count(shd)
        for shd in (comparison.reference_shd, comparison.other_shd, comparison.empty_shd)
    )
    own, other = comparison.reference_yardstick, comparison.other_yardstick
    if not comparison.pairs:
        return f"{ours} / {theirs} / {empty}"
    if own == other or theirs == NOTHING:
        return f"{ours} / {theirs} / {empty}{label(own)}"
    return f"{ours}{label(own)} / {theirs}{label(other)} / {empty}"


def ratio_cell(comparison: Comparison) -> str:
    ratio, lowest, highest = comparison.ratio, comparison.lowest_ratio, comparison.highest_ratio
    parts = list(comparison.failures)
    if ratio and lowest and highest:
        spread = f" ({three_figures(lowest)} to {three_figures(highest)})"
        parts.insert(0, three_figures(ratio) + (spread if comparison.pairs > 1 else ""))
    return "; ".join(parts) or NOTHING


def findings(summary: Summary) -> Iterator[Listing]:
    slower: dict[str, list[str]] = {}
    for c in summary.reference_slower:
        slower.setdefault(f"{c.reference} beside {c.other}", []).append(
            f"{place_of(c.size)} ({', '.join(slowness(c))})"
        )
    worse: dict[str, list[str]] = {}
    for r in summary.worse_than_empty:
        worse.setdefault(r.solution, []).append(
            f"{place_of(r.size)} ({count(r.shd or 0)} against {count(r.empty_shd or 0)})"
        )
    if slower or any(c.ratio for c in summary.comparisons):
        yield listing("Slower", slower)
    if any(result.shd is not None for result in summary.results):
        yield listing("Worse than the empty graph", worse)


def slowness(c: Comparison) -> list[str]:
    """How the reference lost on time, if it did."""
    facts = [f"{three_figures(1 / c.ratio)} x the time"] if c.ratio and c.ratio < 1 else []
    return facts + ([f"only it failed on {c.only_other_finished}"] if c.only_other_finished else [])


def listing(title: str, places: dict[str, list[str]]) -> Listing:
    return Listing(title, [(who, "; ".join(where)) for who, where in sorted(places.items())])


def place_of(size: Size) -> str:
    return f"{size.dataset}, d = {size.d:,}, n = {size.n:,}"


def size_cells(size: Size) -> list[str]:
    return [size.dataset, f"{size.d:,}", f"{size.n:,}"]
