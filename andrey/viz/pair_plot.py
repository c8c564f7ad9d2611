"""A pair's fits and residuals, in both directions."""

import io
import warnings
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from andrey.errors import InputError
from andrey.files import StrPath, write_atomically
from andrey.pairs.cases import BACKWARD, FORWARD
from andrey.pairs.decision import CauseEffect
from andrey.pairs.models import Hypothesis, dependence

SUFFIXES = (".svg", ".png", ".pdf")
_MOST_POINTS = 3000
_POINTS, _CURVE = "#33658a", "#d1495b"
_LONGEST_NAME = 40


def plot_pair(result: CauseEffect, path: StrPath | None = None) -> Figure:
    """A row for each direction: the fit, its residuals, and those divided by their fitted spread.

    In the causal direction, one of the last two should look the same from left to right.
    """
    figure = Figure(figsize=(12, 7), layout="constrained")
    x, y = (_shortened(name) for name in result.names)
    verdict = {FORWARD: f"{x} → {y}", BACKWARD: f"{y} → {x}"}.get(result.direction, "Undecided")
    figure.suptitle(f"{verdict} ({result.method} score {result.score:+.2f})", parse_math=False)
    top, bottom = figure.subplots(2, 3)
    _direction(top, result.evidence.forward, result.pair.x, result.pair.y, x, y)
    _direction(bottom, result.evidence.backward, result.pair.y, result.pair.x, y, x)
    if path is not None:
        _save(figure, path)
    return figure


def _direction(
    row: list[Axes],
    model: Hypothesis,
    cause: np.ndarray,
    effect: np.ndarray,
    cause_name: str,
    effect_name: str,
) -> None:
    order = np.lexsort([effect, cause])
    shown = order[np.linspace(0, len(order) - 1, min(len(order), _MOST_POINTS)).astype(int)]
    unit, spread = np.ptp(effect) / model.effect.span, model.location_scale
    additive, scaled = (dependence(model.cause, noise) for noise in (model.noise, spread.noise))
    panels = [
        (effect, effect_name, f"If {cause_name} → {effect_name}"),
        (model.residuals * unit, "residual", f"Additive noise: dependence {additive:.3f}"),
        (spread.noise.values, "scaled residual", f"Location-scale: dependence {scaled:.3f}"),
    ]
    for axes, (heights, label, title) in zip(row, panels, strict=True):
        axes.plot(cause[shown], heights[shown], ".", color=_POINTS, markersize=3, alpha=0.5)
        axes.set_xlabel(cause_name, parse_math=False)
        axes.set_ylabel(label, parse_math=False)
        axes.set_title(title, parse_math=False, fontsize="medium")
        axes.spines[["top", "right"]].set_visible(False)
    row[0].plot(cause[shown], (effect - model.residuals * unit)[shown], color=_CURVE)
    for side in (1, -1):
        row[1].plot(cause[shown], side * unit * spread.scale[shown], "--", color=_CURVE)
    row[2].axhline(0, color=_CURVE)


def _shortened(name: str) -> str:
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _save(figure: Figure, path: StrPath) -> None:
    suffix = Path(path).suffix.lower() or SUFFIXES[0]
    if suffix not in SUFFIXES:
        raise InputError(f"Cannot write {path}: the name must end in {' or '.join(SUFFIXES)}.")
    image = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        if suffix == ".svg":  # its text is set in the viewer's fonts, which cover more scripts
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format=suffix[1:], dpi=130)
    write_atomically(path, image.getvalue())
