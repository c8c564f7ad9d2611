"""The picture, and the evidence that a click on an edge brings up."""

import re
from typing import Any

from markupsafe import Markup

from andrey.errors import InputError
from andrey.listing import MEANINGS
from andrey.reporting.study import Study
from andrey.viz.drawing import draw
from andrey.viz.lags import show_summary

_MOST_LABELS = 16


def facts(study: Study) -> dict[str, Any]:
    marks = {link.edge.mark for link in study.links}
    return {
        **_picture(study),
        "menu": sorted(enumerate(study.variables), key=lambda entry: _natural_key(entry[1])),
        "meanings": {m: text for m, text in MEANINGS[study.graph.kind].items() if m in marks},
        "curved": {bend.edge for bend in study.doubts.bends},
    }


def _picture(study: Study) -> dict[str, Any]:
    picture = draw(study.shown, legend=False, width="none", view="lags")
    lines = picture.scene.lines
    if study.table.recipe is not None:
        for line in lines:
            line.label = line.label.partition("\n")[2]  # the summary names the lag again
    is_labelled = sum(bool(line.label) for line in lines) <= _MOST_LABELS
    for line in lines:
        line.label = line.label if is_labelled else ""
    if study.table.recipe is not None:
        show_summary(picture.scene, joins_lags=False)
        picture.scene.legend.clear()
    for name in study.table.left_out:
        picture.scene.nodes.pop(name, None)
    picture.scene.tiers = [[v for v in row if v in study.variables] for row in picture.scene.tiers]
    if study.outcome is not None:
        node = picture.scene.nodes[study.outcome.name]
        node.is_bold, node.fill = True, "#fde68a"
    try:
        return {"svg": Markup(picture.svg), "svg_failure": None}
    except InputError as error:
        return {"svg": None, "svg_failure": str(error)}


def _natural_key(name: str) -> list[Any]:
    """Puts x11 before x100."""
    parts = re.split("([0-9]+)", name.casefold())
    return [(len(p.lstrip("0")), p.lstrip("0")) if k % 2 else p for k, p in enumerate(parts)]
