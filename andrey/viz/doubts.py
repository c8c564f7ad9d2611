"""A result's confidences, as changes to the scene: no arrow is drawn that is not sure."""

from andrey.graphs.formats.confidences import CONFIDENCES
from andrey.listing import SURE, has_leaning, percent, remark_on, unchecked_lines
from andrey.result import StructureOutput
from andrey.viz.scene import MUTED, Line, Scene

_MOST_LABELS = 100  # beyond this, they would hide the graph; the pointer still brings each up
_LONGEST_NAME = 20


def show_doubts(
    scene: Scene, result: StructureOutput, *, hides_arrows: bool, marks_links: bool
) -> None:
    """`marks_links` dashes the unsure links, where the strokes are not needed for other things."""
    shown = dict(zip(result.structure.edges(), result.shown_edges(), strict=True))
    lines = [line for line in scene.lines if not line.is_missing]
    has_dashes = has_leanings = False
    for line in lines:
        known = {key: result.attributes.get(key, {}).get(line.edge[::2]) for key in CONFIDENCES}
        line.numbers = {key: value for key, value in known.items() if isinstance(value, float)}
        link, labels = line.numbers.get("link", 1.0), []
        if marks_links and link < SURE:
            line.style, has_dashes = "dashed", True
            labels.append(f"link {percent(link)}")
        if hides_arrows and shown[line.edge] != line.edge:
            line.open_mark = shown[line.edge].mark
            if has_leaning(line.numbers["direction"], link):
                labels.append(_leaning(line, scene))
                has_leanings = True
        line.label = "\n".join(labels)
        if labels or line.open_mark:
            line.remark = f"({remark_on(line.edge, result.attributes)}) {line.remark}"
    is_labelled = sum(bool(line.label) for line in lines) <= _MOST_LABELS
    if not is_labelled:
        for line in lines:
            line.label = ""

    has_doubted = any(shown[line.edge] != line.edge for line in lines)
    is_unchecked = bool(unchecked_lines(result.structure, result.attributes, result.metadata))
    key = {
        f"arrow: at least {SURE:.0%} sure": has_doubted and hides_arrows,
        "arrows: the best estimate, sure or not": has_doubted and not hides_arrows,
        "arrows: unchecked, and some may be chance": is_unchecked and hides_arrows,
        f"dashed line: the link is under {SURE:.0%} sure": has_dashes,
    }
    if entries := [(text, MUTED) for text, is_used in key.items() if is_used]:
        scene.legend.append(entries)
    if has_leanings and is_labelled:
        scene.legend.append(
            [("a first? 70%: the link leans to a as the cause, with that confidence", MUTED)]
        )


def _leaning(line: Line, scene: Scene) -> str:
    """By name, since a sign for an arrow would not turn with the line."""
    share = percent(line.numbers["direction"])
    if line.edge.mark == "<->":
        return f"hidden cause? {share}"
    name = " ".join(scene.nodes[line.edge.source].label.split())
    if len(name) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME - 1]}…"
    return f"{name} first? {share}"
