"""Figures of accuracy: by solution, against the data's settings, along a grid and against time."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from matplotlib.transforms import offset_copy

from andrey.bench.output.plots import AXIS_LABELS
from andrey.bench.scoring.yardsticks import YARDSTICKS
from andrey.bench.summaries.grouping import grouped
from andrey.bench.summaries.inference import spread_of
from andrey.bench.summaries.results import Observation, Summary

Style = dict[str, Any]
Styles = dict[str, Style]

_UNNAMED = re.compile(r"_child\d+|_nolegend_")
_PANELS = 6  # of one figure
_WIDTH_INCHES = 7.5
# Okabe and Ito's colours, which readers with any kind of colour vision can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.")
_MARKERS = "osD^vPX*"
_EMPTY_GRAPH = {"color": "0.5", "linestyle": ":", "linewidth": 1, "label": "empty graph"}


class Panel(NamedTuple):
    title: str
    draw: Callable[[Any], None]  # on Matplotlib axes


class Chart(NamedTuple):
    name: str
    x_label: str
    y_label: str
    panels: Sequence[Panel]
    panel_inches: float = 2.5
    shares_rows: bool = False  # so that only the first panel of a line need name them

    def figure(self) -> Figure:
        columns = 2 if len(self.panels) == 4 else min(3, len(self.panels))
        rows = -(-len(self.panels) // columns)
        figure = Figure((_WIDTH_INCHES, rows * self.panel_inches + 0.8), layout="constrained")
        legend: dict[str, Any] = {}
        for number, panel in enumerate(self.panels):
            axes = figure.add_subplot(rows, columns, number + 1)
            panel.draw(axes)
            axes.set(title=panel.title, xlabel=self.x_label)
            if number % columns == 0:
                axes.set_ylabel(self.y_label)
            elif self.shares_rows:
                axes.tick_params(labelleft=False)
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(alpha=0.2)
            # Matplotlib's own legend would leave out a name that starts with an underscore.
            named = (line for line in axes.lines if not _UNNAMED.fullmatch(line.get_label()))
            legend |= {line.get_label(): line for line in named}
        if legend:
            across = max(1, min(4, 100 // (max(map(len, legend)) + 8)))
            figure.legend(
                list(legend.values()),
                list(legend),
                loc="outside lower center",
                ncols=across,
                frameon=False,
            )
        return figure


def charts_of(summary: Summary) -> Iterator[Chart]:
    scored = [o for o in summary.observations if o.errors is not None]
    by_yardstick = grouped(scored, lambda o: o.yardstick)
    styles = _styles(scored)
    for yardstick, alike in by_yardstick.items():
        suffix = f" {yardstick}" if len(by_yardstick) > 1 else ""
        errors = YARDSTICKS[yardstick].short
        charts = [
            _by_solution(alike, styles, errors),
            *_against_settings(alike, styles, errors),
            _along_grids(alike, styles, "links", "skeleton"),
            _along_grids(alike, styles, "arrowheads", f"{YARDSTICKS[yardstick].prefix}arrow"),
            _against_time(alike, styles, errors, summary.timed),
        ]
        for chart in charts:
            for start in range(0, len(chart.panels), _PANELS):
                part = f" {start // _PANELS + 1}" if len(chart.panels) > _PANELS else ""
                panels = chart.panels[start : start + _PANELS]
                yield chart._replace(name=f"{chart.name}{suffix}{part}", panels=panels)


def _styles(observations: list[Observation]) -> Styles:
    """The points of a grid share a colour. Each solution keeps its look in every figure."""
    ordered = sorted(observations, key=lambda o: (not o.reference, o.family, _order(o.point)))
    colours = dict(zip(dict.fromkeys(o.family for o in ordered), cycle(_COLOURS)))
    dashes = {family: cycle(_DASHES) for family in colours}
    families = {o.solution: o.family for o in ordered}
    return {
        solution: {"color": colours[family], "marker": marker, "linestyle": next(dashes[family])}
        for (solution, family), marker in zip(families.items(), cycle(_MARKERS))
    }


def _by_solution(observations: list[Observation], styles: Styles, errors: str) -> Chart:
    names = list(_by_solution_in_order(observations, styles))

    def draw(own: list[Observation], axes: Any) -> None:
        for solution, group in _by_solution_in_order(own, styles).items():
            row, values = names.index(solution), [o.errors for o in group]
            heights = row + np.linspace(-0.25, 0.25, len(values) + 2)[1:-1]
            axes.scatter(values, heights, 7, styles[solution]["color"], alpha=0.3, linewidths=0)
            mean, margin = _mean_and_margin(group)
            axes.errorbar(mean, row, xerr=margin, **styles[solution], linewidth=1.2)
        axes.axvline(_empty_errors(own), **_EMPTY_GRAPH)
        axes.update_datalim([(_empty_errors(own), 0)])
        axes.autoscale_view()
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.set_xlim(left=-0.03 * axes.get_xlim()[1])

    inches = 0.9 + 0.2 * len(names)
    label = f"{errors} (95% CI)"
    return Chart("accuracy", label, "", _panels(observations, draw), inches, shares_rows=True)


def _against_settings(
    observations: list[Observation], styles: Styles, errors: str
) -> Iterator[Chart]:
    for family, own in grouped(observations, lambda o: o.data_family).items():
        varied = _varied_settings(own)
        for setting in varied:
            others = [name for name in varied if name != setting]
            panels = [
                Panel(
                    ", ".join(
                        [family, *(f"{name} = {_settings(group[0])[name]}" for name in others)]
                    ),
                    partial(_draw_against, setting, group, styles),
                )
                for group in grouped(own, partial(_values_of, others)).values()
            ]
            label = f"{errors} (95% CI)"
            yield Chart(
                f"accuracy {family} by {setting}", AXIS_LABELS.get(setting, setting), label, panels
            )


def _settings(observation: Observation) -> dict[str, Any]:
    return {"d": observation.size.d, "n": observation.size.n} | observation.data_point


def _values_of(names: list[str], observation: Observation) -> str:
    return repr([_settings(observation).get(name) for name in names])


def _varied_settings(observations: list[Observation]) -> list[str]:
    def variety(*names: str) -> int:
        return len({_values_of(list(names), o) for o in observations})

    shared = [s for s in _settings(observations[0]) if all(s in _settings(o) for o in observations)]
    varied = [name for name in shared if variety(name) > 1]
    # A size that follows from another setting, as n = 10 d does, is no setting of its own.
    for size in ("n", "d"):
        others = [name for name in varied if name != size]
        if size in varied and any(variety(name) == variety(name, size) for name in others):
            varied = others
    return varied


def _draw_against(setting: str, observations: list[Observation], styles: Styles, axes: Any) -> None:
    values = {repr(_settings(o)[setting]): _settings(o)[setting] for o in observations}
    ordered = sorted(values.values(), key=lambda value: _order({setting: value}))
    is_numeric = all(type(value) in (int, float) for value in ordered)
    places = {repr(value): value if is_numeric else k for k, value in enumerate(ordered)}

    def by_place(own: list[Observation]) -> list[tuple[float, list[Observation]]]:
        return sorted(grouped(own, lambda o: places[repr(_settings(o)[setting])]).items())

    for solution, own in _by_solution_in_order(observations, styles).items():
        x, groups = zip(*by_place(own), strict=True)
        means, margins = np.array([_mean_and_margin(group) for group in groups]).T
        colour = styles[solution]["color"]
        # Each solution is moved aside a little, or the intervals would hide each other.
        points = 2.5 * (list(styles).index(solution) - (len(styles) - 1) / 2)
        aside = offset_copy(axes.transData, axes.figure, x=points, units="points")
        axes.update_datalim(np.column_stack([x, means + margins]))
        axes.plot(x, means, **styles[solution], linewidth=1.2, label=solution, transform=aside)
        axes.vlines(
            x, means - margins, means + margins, colour, alpha=0.5, linewidth=1, transform=aside
        )
    x, groups = zip(*by_place(observations), strict=True)
    axes.plot(x, list(map(_empty_errors, groups)), **_EMPTY_GRAPH)
    if is_numeric and 0 < 10 * ordered[0] <= ordered[-1]:
        axes.set_xscale("log")
        axes.set_xticks([], minor=True)
    axes.margins(x=0.1)
    axes.autoscale_view()
    axes.set_xticks(list(places.values()), list(map(str, ordered)))
    axes.set_ylim(bottom=-0.03 * axes.get_ylim()[1])


def _along_grids(observations: list[Observation], styles: Styles, noun: str, part: str) -> Chart:
    def draw(own: list[Observation], axes: Any) -> None:
        points = list(_by_solution_in_order(own, styles).values())
        # A line follows the grid's last key.
        for line in grouped(
            points, lambda p: (p[0].family, repr(list(p[0].point.values())[:-1]))
        ).values():
            x, y = (
                [np.mean([o.metrics[f"{part}_{share}"] for o in point]) for point in line]
                for share in ("recall", "precision")
            )
            first = line[0][0]
            keys = f" ({', '.join(first.point)})" if first.point else ""
            style = styles[first.solution] | {"linestyle": "-" if first.point else "none"}
            axes.plot(x, y, **style, linewidth=1.2, label=first.family + keys)
            for point, place in zip(line, zip(x, y, strict=True), strict=True):
                text = ", ".join(map(str, point[0].point.values()))
                axes.annotate(text, place, (4, 3), textcoords="offset points", fontsize=7)
        ticks = np.linspace(0, 1, 6)
        axes.set(xlim=(-0.03, 1.12), ylim=(-0.03, 1.1), xticks=ticks, yticks=ticks)

    names = {f"{part}_precision", f"{part}_recall"}
    known = [o for o in observations if o.metrics.keys() >= names]
    with_grids = {o.size for o in known if o.point}
    panels = _panels([o for o in known if o.size in with_grids], draw)
    return Chart(f"precision recall {noun}", f"recall of {noun}", f"precision of {noun}", panels)


def _against_time(
    observations: list[Observation], styles: Styles, errors: str, is_timed: bool
) -> Chart:
    def draw(own: list[Observation], axes: Any) -> None:
        for solution, group in _by_solution_in_order(own, styles).items():
            seconds = median(o.seconds or 0 for o in group)
            mean, margin = _mean_and_margin(group)
            axes.plot(seconds, mean, **styles[solution] | {"linestyle": "none"}, label=solution)
            axes.errorbar(
                seconds, mean, margin, color=styles[solution]["color"], linewidth=1, alpha=0.5
            )
        axes.axhline(_empty_errors(own), **_EMPTY_GRAPH)
        axes.set_xscale("log")
        low, high = np.log10(axes.get_xlim())
        axes.set_xlim(10 ** np.floor(low), 10 ** np.ceil(high))
        axes.xaxis.set_major_locator(LogLocator(numticks=4))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.set_ylim(bottom=-0.03 * axes.get_ylim()[1])

    label = "seconds per fit" if is_timed else "seconds per fit, roughly"
    panels = _panels(observations, draw)
    return Chart("accuracy by time", label, f"{errors} (95% CI)", panels)


def _panels(
    observations: list[Observation], draw: Callable[[list[Observation], Any], None]
) -> list[Panel]:
    """One for each row of the tables."""
    return [
        Panel(
            f"{textwrap.fill(size.dataset, 26)}\nd = {size.d:,}, n = {size.n:,}", partial(draw, own)
        )
        for size, own in grouped(observations, lambda o: o.size).items()
    ]


def _by_solution_in_order(
    observations: list[Observation], styles: Styles
) -> dict[str, list[Observation]]:
    groups = grouped(observations, lambda o: o.solution)
    return {solution: groups[solution] for solution in styles if solution in groups}


def _order(point: dict[str, Any]) -> list[tuple[float, str]]:
    return [(v, "") if type(v) in (int, float) else (np.inf, str(v)) for v in point.values()]


def _mean_and_margin(observations: list[Observation]) -> tuple[float, float]:
    spread = spread_of(o.errors for o in observations)
    assert spread
    return spread.mean, 0 if spread.high is None else spread.high - spread.mean


def _empty_errors(observations: list[Observation]) -> float:
    return float(np.mean([o.empty_errors or 0 for o in observations]))
