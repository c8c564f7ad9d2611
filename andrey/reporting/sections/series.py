"""For time series: how they were prepared, and how the outcome responds to the others."""

from typing import Any

from andrey.analysis.series.response import Response
from andrey.data.series.account import taken_out
from andrey.data.series.spacing import step_text
from andrey.graphs.lags import summary_of
from andrey.reporting.study import Study


def facts(study: Study) -> dict[str, Any] | None:
    if (recipe := study.table.recipe) is None:
        return None
    assert study.table.timing is not None
    edges = summary_of(study.graph)
    arrows = {(e.source, e.target) for e in edges if e.mark == "-->" and e.source != e.target}
    return {
        "recipe": recipe,
        "step": step_text(recipe.step),
        "units": len(set(study.table.timing.units.tolist())),
        "taken_out": taken_out(recipe),
        "own": [edge for edge in edges if edge.source == edge.target],
        "feedback": sorted((a, b) for a, b in arrows if a < b and (b, a) in arrows),
    }


def response_facts(study: Study) -> dict[str, Any] | None:
    if study.watched is None:
        return None
    asked = {response.cause for response in study.responses}
    return {
        "responses": [(response, _curve(response)) for response in study.responses],
        "is_cut": len(study.causes) > len(study.responses),
        "others": [v for v in study.variables if v not in {*asked, study.watched}],
    }


def _curve(response: Response) -> dict[str, Any]:
    """In a box of 100 by 100, with y downwards."""
    steps = response.steps
    low, high = min(0, *(at.low for at in steps)), max(0, *(at.high for at in steps))

    def height(value: float) -> float:
        return 100 * (high - value) / (high - low or 1)

    def points(values: list[tuple[int, float]]) -> str:
        return " ".join(
            f"{100 * k / max(len(steps) - 1, 1):.1f},{height(v):.1f}" for k, v in values
        )

    band = [(at.step, at.high) for at in steps] + [(at.step, at.low) for at in steps[::-1]]
    clear = [at for at in steps if at.is_clear]
    return {
        "line": points([(at.step, at.value) for at in steps]),
        "band": points(band),
        "zero": f"{height(0):.1f}",
        "ticks": (high, low),
        "peak": max(clear, key=lambda at: abs(at.value), default=None),
    }
