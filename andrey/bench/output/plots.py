"""Log-log plots of time against size, and saving any figure."""

import hashlib
import io
import re
import warnings
from collections.abc import Callable, Container, Sequence
from itertools import cycle
from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure

from andrey.bench.summaries.results import Result, Summary

AXIS_LABELS = {"d": "variables (d)", "n": "rows (n)"}
_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "andrey",
    "pdf.fonttype": 42,
    "font.size": 9,
    "lines.markersize": 4.5,
    "axes.titlesize": 9,
}


class Plot(NamedTuple):
    title: str
    results: list[Result]

    @property
    def fingerprint(self) -> str:
        """Of the figures shown. The file holds it, since its bytes vary with Matplotlib."""
        points = [(result.size, result.solution, result.seconds) for result in self.results]
        return hashlib.sha256(repr(points).encode()).hexdigest()[:16]

    def figure(self) -> Figure:
        return _draw(self)


def saved(
    draw: Callable[[], Figure], forms: Sequence[str], identifier: str | None = None
) -> dict[str, bytes]:
    """The figure as "svg" or "pdf", without a date, so that equal records give equal files."""
    metadata = {"svg": {"Date": None, "Identifier": identifier}, "pdf": {"CreationDate": None}}
    files = {}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = draw()
        for form in forms:
            stream = io.BytesIO()
            figure.savefig(stream, format=form, metadata=metadata[form])
            files[form] = stream.getvalue()
    return files


def file_stem(title: str, taken: Container[str]) -> str:
    stem = base = re.sub(r"\W+", "-", title, flags=re.ASCII).lower()[:100].strip("-")
    number = 1
    while stem in taken:
        number += 1
        stem = f"{base}-{number}"
    return stem


def scaling_plots(summaries: Sequence[Summary]) -> dict[str, Plot]:
    """A plot for each kind of data that ran at several sizes, by the stem of its file."""
    plots: dict[str, Plot] = {}
    for summary in filter(lambda summary: summary.timed, summaries):
        for dataset in dict.fromkeys(result.size.dataset for result in summary.results):
            results = [r for r in summary.results if r.size.dataset == dataset and r.seconds]
            if len({result.size for result in results}) > 1:
                title = f"{summary.campaign}: {dataset}"
                plots[file_stem(f"scaling {title}", plots)] = Plot(title, results)
    return plots


def _draw(plot: Plot) -> Figure:
    title, results = plot
    sizes = {result.size for result in results}
    axis = "d" if len({size.d for size in sizes}) > 1 else "n"
    ticks = sorted({getattr(size, axis) for size in sizes})
    series: dict[str, list[Result]] = {}
    for result in results:
        rows = f", n = {result.size.n:,}" if len(ticks) < len(sizes) else ""
        series.setdefault(result.solution + rows, []).append(result)
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    lines = []
    for points, marker in zip(series.values(), cycle("osD^vPX")):
        lines += axes.loglog(
            [getattr(point.size, axis) for point in points],
            [point.seconds for point in points],
            marker=marker,
            linestyle="-" if points[0].reference else "--",
        )
    axes.set(title=title, xlabel=AXIS_LABELS[axis], ylabel="seconds per fit")
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.set_xticks([], minor=True)
    # The default labels are typeset mathematics, which is off so that names stay as written.
    axes.yaxis.set_major_formatter("{x:g}")
    low, high = axes.get_ylim()
    axes.yaxis.set_minor_formatter("{x:g}" if high < 10 * low else "")
    axes.grid(alpha=0.3)
    figure.legend(lines, list(series), loc="outside right upper", frameon=False)
    return figure
