"""A scene in Graphviz's language. All of a user's text passes through the escapes here."""

import html
import re
import textwrap
from collections.abc import Mapping

from andrey.errors import printable
from andrey.graphs.marks import ARROW, CIRCLE, ENDS, TAIL
from andrey.viz.scene import INK, MUTED, Line, Node, Scene

_SHAPES = {TAIL: "none", ARROW: "normal", CIRCLE: "odot"}
_FONT = "Helvetica,Arial,sans-serif"
_MOST_CURVED_EDGES = 200  # beyond this, routing round the nodes is slow
_LINE_LENGTH, _LONGEST_WORD, _MOST_LINES = 24, 48, 6
# A line may end after a space or a separator, and between the words of a name in camel case.
_WORD_END = re.compile(r"(?<=[ _/-])(?![ _/-])|(?<=\.)(?=[^\W\d])|(?<=[a-z])(?=[A-Z][a-z])")


def to_dot(
    scene: Scene, ids: Mapping[str, str], *, captions: bool = True, **settings: object
) -> str:
    """`ids` gives the word for each node. The k-th node and line get the ids `nk` and `ek`.

    The captions of tiers are nodes too, so a file for other programs goes without `captions`.
    """
    node = {"shape": "box", "fontname": _FONT, "fontsize": 12, "color": MUTED}
    edge = {"dir": "both", "fontname": _FONT, "fontsize": 10, "fontcolor": INK}
    if scene.positions or not scene.is_layered:
        edge["len"] = 1.9  # inches; room enough that removing overlaps hardly bends the layout
    lines = [
        f"graph {_list({'fontname': _FONT, 'pad': 0.15, **_layout(scene), **settings})}",
        f"node {_list(node | {'height': 0.36, 'width': 0.5, 'margin': '0.12,0.05'})}",
        f"edge {_list(edge)}",
    ]
    if scene.title or scene.legend:
        lines.append(f"graph [labelloc=t, label=<{_heading(scene)}>]")
    for k, (name, look) in enumerate(scene.nodes.items()):
        place = (
            {"pos": "{:.2f},{:.2f}!".format(*scene.positions[name])}
            if name in scene.positions
            else {}
        )
        lines.append(f"{ids[name]} {_list({'id': f'n{k}', **_node(look), **place})}")
    tier_of = {name: k for k, tier in enumerate(scene.tiers) for name in tier}
    for k, line in enumerate(scene.lines):
        a, _, b = line.edge
        is_upward = a in tier_of and b in tier_of and tier_of[a] > tier_of[b]
        free = {"constraint": "false"} if is_upward else {}
        lines.append(f"{ids[a]} -> {ids[b]} {_list({'id': f'e{k}', **_line(line), **free})}")
    for k, tier in enumerate(scene.tiers, 1):
        members = [ids[name] for name in tier]
        if captions:
            members.append(f"tier{k}")
            lines += _caption(k)
        lines.append(f"{{rank=same; {'; '.join(members)}}}")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def quoted_id(name: str) -> str:
    return '"' + printable(name).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _layout(scene: Scene) -> dict[str, object]:
    splines = "true" if len(scene.lines) <= _MOST_CURVED_EDGES else "line"
    if len(scene.positions) == len(scene.nodes) > 0:
        return {"layout": "nop", "notranslate": "true", "splines": splines}
    if scene.positions:
        fixed = {"inputscale": 72, "notranslate": "true"}
        return {"layout": "neato", "splines": splines, **fixed}
    if not scene.is_layered:
        spread = {"mode": "sgd", "overlap": "vpsc", "sep": "+12", "pack": 10}
        return {"layout": "neato", "splines": splines, "outputorder": "edgesfirst", **spread}
    # Packing the parts of a graph side by side would undo tiers, and loses some edges' labels.
    is_packed = not (scene.tiers or any(line.label for line in scene.lines))
    packed = {"pack": 24, "packmode": "array_t"} if is_packed else {}
    layers = {"ranksep": 0.5, "nodesep": 0.3, "nslimit": 20, "newrank": "true"}
    return {"layout": "dot", "splines": splines, **layers, **packed}


def _caption(tier: int) -> list[str]:
    """Unseen edges keep the captions, and so the tiers, in order."""
    look = {"label": f"Tier {tier}", "shape": "plain", "fontcolor": MUTED, "fontsize": 10}
    link = f"tier{tier - 1} -> tier{tier} [style=invis, weight=100]"
    node = f"tier{tier} {_list(look | {'class': 'tier'})}"
    return [node, link] if tier > 1 else [node]


def _node(node: Node) -> dict[str, object]:
    return {
        **({"shape": node.shape, "roles": " ".join(node.roles)} if node.roles else {}),
        **({"peripheries": 2} if node.is_target else {}),
        "label": _label(f"{node.label}\n({node.caption})" if node.caption else node.label),
        "style": "rounded,filled" + ",dashed" * node.is_dashed,
        "fillcolor": node.fill,
        "fontcolor": node.ink,
        "penwidth": 2.2 if node.is_bold else 0.8,
    }


def _line(line: Line) -> dict[str, object]:
    tail, head = ENDS[line.mark]
    look: dict[str, object] = {
        "arrowtail": _SHAPES[tail],
        "arrowhead": _SHAPES[head],
        "arrowsize": 0.85,
        "color": line.color,
        "penwidth": f"{line.width:.2f}",
        "style": line.style,
    }
    if line.is_missing:
        look["missing"] = "true"
    if line.open_mark:
        look["estimate"] = line.edge.mark
    if line.label:
        look["label"] = "\\n".join(f" {_escaped(part)} " for part in _lines(line.label))
    return look | line.numbers


def _label(text: str) -> str:
    lines = [part for line in _lines(text) for part in _wrapped(line)]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = ["…"]
    return "\\n".join(map(_escaped, lines))


def _wrapped(text: str) -> list[str]:
    """Broken between words. Only a word too long for any box is cut."""
    lines = [""]
    for word in _WORD_END.split(text):
        if lines[-1] and len(lines[-1] + word.rstrip()) > _LINE_LENGTH:
            lines.append("")
        lines[-1] += word
    return [part for line in lines for part in textwrap.wrap(line, _LONGEST_WORD) or [""]]


def _escaped(text: str) -> str:
    """Graphviz would expand entities and backslash codes."""
    return quoted_id(text.replace("&", "&amp;"))[1:-1]


def _lines(text: str) -> list[str]:
    return [printable(" ".join(line.split())) for line in text.split("\n")]


def _heading(scene: Scene) -> str:
    def styled(text: str, size: int, color: str) -> str:
        safe = html.escape(text).replace("\\", "\\\\")
        return f'<FONT POINT-SIZE="{size}" COLOR="{color}">{safe}</FONT>'

    title = [part for line in _lines(scene.title) for part in textwrap.wrap(line, 70)]
    rows = [styled(line, 16, "#0f172a") for line in title]
    rows += ["".join(styled(f"  {t}  ", 10, color) for t, color in row) for row in scene.legend]
    cells = "".join(f"<TR><TD>{row}</TD></TR>" for row in rows)
    return f'<TABLE BORDER="0" CELLSPACING="0">{cells}<TR><TD HEIGHT="8"></TD></TR></TABLE>'


def _list(attributes: Mapping[str, object]) -> str:
    return "[" + ", ".join(f'{key}="{value}"' for key, value in attributes.items()) + "]"
