"""The two pictures of a graph with lags: its summary, and the past beside the present."""

from collections.abc import Iterable
from dataclasses import replace

from andrey.graphs.lags import past_of, split_name
from andrey.graphs.marks import Edge
from andrey.viz.scene import INK, MUTED, RIGHT, Line, Scene

VIEWS = ("summary", "lags")


def show_summary(scene: Scene, *, joins_lags: bool = True) -> None:
    """A node for each series. With `joins_lags`, lines that look alike share one arrow."""
    groups: dict[object, list[Line]] = {}
    own: dict[str, list[int]] = {}
    for k, line in enumerate(scene.lines):
        (source, lag), target = split_name(line.edge.source), line.edge.target
        if source == target and line.color in (INK, RIGHT):
            own.setdefault(target, []).append(lag)
        else:
            look = source, target, line.mark, line.color, line.style, line.label
            groups.setdefault(look if joins_lags else k, []).append(line)
    scene.lines = [_joined(lines) for lines in groups.values()]
    past = past_of(scene.nodes)
    scene.nodes = {name: node for name, node in scene.nodes.items() if name not in past}
    for name, lags in own.items():
        scene.nodes[name].caption = f"own {_in_words(lags)}"
    scene.kind = ""
    scene.legend.append([("lag 2: two steps later; lag 0: within one step", MUTED)])


def show_past(scene: Scene) -> None:
    """A node for each series at each lag at which it is a cause."""
    causes, past = {line.edge.source for line in scene.lines}, past_of(scene.nodes)
    scene.nodes = {v: node for v, node in scene.nodes.items() if v in causes or v not in past}
    for name in past.keys() & causes:
        scene.nodes[name].fill, scene.nodes[name].ink = "#ffffff", MUTED
    for line in scene.lines:
        line.label = f"{_in_words([split_name(line.edge.source)[1]])}\n{line.label}".strip()
    scene.legend.append([("a[t-2]: a, two steps earlier", MUTED)])


def _joined(lines: list[Line]) -> Line:
    first, lags = lines[0], _in_words(split_name(line.edge.source)[1] for line in lines)
    return replace(
        first,
        edge=Edge(split_name(first.edge.source)[0], *first.edge[1:]),
        width=max(line.width for line in lines),
        label=f"{lags}\n{first.label}".strip(),
        remark=f"({lags}) {first.remark}",
    )


def _in_words(lags: Iterable[int]) -> str:
    lags = sorted(lags)
    return f"lag{'s' * (len(lags) > 1)} {', '.join(map(str, lags))}"
