"""A summary as Markdown tables."""

from collections.abc import Callable, Iterable, Sequence

from andrey.bench import pair_tables
from andrey.bench.summary import Comparison, Result, Size, Summary
from andrey.bench.wording import NOTHING, count, duration, escape, table, three_figures

_SIZE_HEADINGS = ("Data", "d", "n")


def render(summary: Summary, sections: Iterable[str]) -> str:
    """The conditions of the measurement, then the named SECTIONS that have something to show."""
    blocks = [_conditions(summary), *(SECTIONS[name](summary) for name in sections)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def render_all(summaries: Iterable[Summary]) -> str:
    return "\n".join(f"## {escape(s.campaign)}\n\n{render(s, SECTIONS)}" for s in summaries)


def _conditions(summary: Summary) -> str:
    threads = ", ".join(map(str, summary.threads))
    facts = [
        f"CPU: {', '.join(summary.cpus)}",
        f"Threads: {threads}",
        f"Packages: {', '.join(summary.versions)}" if summary.versions else "",
        f"Commit: {', '.join(summary.commits)}" if summary.commits else "",
        f"Runs: {len(summary.runs)}",
    ]
    return escape(". ".join(filter(None, facts))) + "."


def _speed(summary: Summary) -> str:
    return _by_solution(
        "**Time** of one fit.", summary.results, lambda result: duration(result.seconds or 0)
    )


def _accuracy(summary: Summary) -> str:
    graphless = {r.solution for r in summary.results if r.finished and r.shd is None}
    graphless -= {r.solution for r in summary.results if r.shd is not None}
    results = [
        r for r in summary.results if r.empty_shd is not None and r.solution not in graphless
    ]

    def empty_graph(size: Size) -> str:
        by_pairs = (
            r.empty_shd / (1 + r.by_endpoints)
            for r in results
            if r.size == size and r.empty_shd is not None
        )
        return " to ".join(dict.fromkeys(map(count, _extremes(by_pairs))))

    def shd(result: Result) -> str:
        if result.shd is None:
            return "not scored"
        text = count(result.shd)
        if result.by_endpoints:
            text += f" by endpoints (empty graph {count(result.empty_shd or 0)})"
        return text + (f" ({result.invalid} invalid)" if result.invalid else "")

    title = "**Structural Hamming distance** (SHD) to the truth; lower is better."
    return _by_solution(title, results, shd, ("Empty graph", empty_graph))


def _skeleton(summary: Summary) -> str:
    results = [result for result in summary.results if result.skeleton_f1 is not None]
    title = "**Skeleton F1**, which ignores directions; higher is better."
    return _by_solution(title, results, lambda result: f"{result.skeleton_f1:.2f}")


def _extremes(values: Iterable[float]) -> tuple[float, float]:
    ordered = sorted(values)
    return ordered[0], ordered[-1]


def _memory(summary: Summary) -> str:
    def megabytes(result: Result) -> str:
        extra = "" if result.extra_mb is None else f" (+{result.extra_mb:,.0f})"
        return f"{result.peak_mb or 0:,.0f}{extra}"

    title = "**Peak memory** in MB, with what the fit added to the loaded package and data."
    of_pairs = {result.size for result in summary.pair_results}
    data = (
        "Data, MB",
        lambda size: NOTHING if size in of_pairs else three_figures(size.n * size.d * 8 / 1e6),
    )
    return _by_solution(title, summary.results, megabytes, data)


def _by_solution(
    title: str,
    results: Sequence[Result],
    figure: Callable[[Result], str],
    *size_columns: tuple[str, Callable[[Size], str]],
) -> str:
    """A row for each size and a column for each solution."""
    ordered = sorted(results, key=lambda result: (not result.reference, result.solution))
    solutions = list(dict.fromkeys(result.solution for result in ordered))
    rows = []
    for size in dict.fromkeys(result.size for result in results):
        found = {result.solution: result for result in results if result.size == size}
        most = max(result.datasets for result in found.values())
        cells = [_cell(found[s], figure, most) if s in found else NOTHING for s in solutions]
        rows.append([*_size_cells(size), str(most), *(f(size) for _, f in size_columns), *cells])
    headings = [*_SIZE_HEADINGS, "Datasets", *(name for name, _ in size_columns)]
    return table(title, [*headings, *map(escape, solutions)], rows)


def _cell(result: Result, figure: Callable[[Result], str], datasets: int) -> str:
    if not result.finished:
        return "; ".join(result.failures)
    partial = f" (on {result.finished})" if result.finished < datasets else ""
    return "; ".join([figure(result) + partial, *result.failures])


def _ratios(summary: Summary) -> str:
    headings = [*_SIZE_HEADINGS, "Solution", "Beside", "Pairs", "Times faster (range)"]
    headings += ["Same graph", "BIC as good", "SHD: solution / beside / empty"]
    rows = [
        [
            *_size_cells(c.size),
            escape(c.reference),
            escape(c.other),
            str(c.pairs),
            _ratio(c),
            f"{c.same_graph} of {c.graph_pairs}" if c.graph_pairs else NOTHING,
            f"{c.bic_as_good} of {c.bic_pairs}" if c.bic_pairs else NOTHING,
            " / ".join(
                NOTHING if shd is None else count(shd)
                for shd in (c.reference_shd, c.other_shd, c.empty_shd)
            ),
        ]
        for c in sorted(summary.comparisons, key=lambda c: (c.reference, c.other))
    ]
    if len(summary.pair_results) >= sum(result.datasets for result in summary.results):
        # No solution returns a graph. "Pairs" would be ambiguous here.
        headings = [*_SIZE_HEADINGS, "Solution", "Beside", "Datasets", "Times faster (range)"]
        return table("**Paired times.**", headings, [row[: len(headings)] for row in rows])
    title = f"**Paired comparisons.** BIC penalty: {summary.bic_penalty:g} x textbook."
    return table(title, headings, rows)


def _ratio(comparison: Comparison) -> str:
    ratio, lowest, highest = comparison.ratio, comparison.lowest_ratio, comparison.highest_ratio
    parts = list(map(escape, comparison.failures))
    if ratio and lowest and highest:
        spread = f" ({three_figures(lowest)} to {three_figures(highest)})"
        parts.insert(0, three_figures(ratio) + (spread if comparison.pairs > 1 else ""))
    return "; ".join(parts)


def _findings(summary: Summary) -> str:
    slower: dict[str, list[str]] = {}
    for c in summary.reference_slower:
        facts = [f"{three_figures(1 / c.ratio)} x the time"] if c.ratio and c.ratio < 1 else []
        facts += [f"only it failed on {c.only_other_finished}"] if c.only_other_finished else []
        slower.setdefault(f"{escape(c.reference)} beside {escape(c.other)}", []).append(
            f"{_place(c.size)} ({', '.join(facts)})"
        )
    worse: dict[str, list[str]] = {}
    for r in summary.worse_than_empty:
        worse.setdefault(escape(r.solution), []).append(
            f"{_place(r.size)} ({count(r.shd or 0)} against {count(r.empty_shd or 0)})"
        )
    lists = [_list("Slower", slower)] if any(c.pairs for c in summary.comparisons) or slower else []
    if any(result.shd is not None for result in summary.results):
        lists.append(_list("Worse than the empty graph", worse))
    return "\n\n".join(lists)


def _list(title: str, places: dict[str, list[str]]) -> str:
    items = "\n".join(f"- **{who}**: {'; '.join(where)}" for who, where in sorted(places.items()))
    return f"**{title}:**\n\n{items}" if items else f"**{title}:** none."


def _place(size: Size) -> str:
    return f"{escape(size.dataset)}, d = {size.d:,}, n = {size.n:,}"


def _size_cells(size: Size) -> list[str]:
    return [escape(size.dataset), f"{size.d:,}", f"{size.n:,}"]


SECTIONS: dict[str, Callable[[Summary], str]] = {
    "speed": _speed,
    "accuracy": _accuracy,
    "skeleton": _skeleton,
    "directions": pair_tables.directions,
    "decisions": pair_tables.decisions,
    "calibration": pair_tables.calibration,
    "ratios": _ratios,
    "memory": _memory,
    "findings": _findings,
}
