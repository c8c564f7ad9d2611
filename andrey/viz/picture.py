"""A drawn graph, in any picture format."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from xml.etree import ElementTree

from andrey.advice import is_offered, option
from andrey.errors import InputError, printable, quoted
from andrey.files import StrPath, write_atomically
from andrey.graphs.graphviz import run_graphviz
from andrey.suffixes import PICTURE_FORMATS, format_of
from andrey.viz.dot import quoted_id, to_dot
from andrey.viz.scene import Point, Scene

MOST_NODES, MOST_EDGES = 2000, 10_000
_SVG = "http://www.w3.org/2000/svg"
_PNG = {"dpi": 144, "size": "48,48"}  # inches; larger pictures shrink, which bounds the memory
_PDF = {"size": "200,200"}  # the largest page that readers open


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """What `andrey.draw` returns. A notebook shows it inline."""

    scene: Scene

    def save(self, path: StrPath) -> None:
        """Write SVG, PNG, PDF or DOT, as the name's ending asks."""
        write_atomically(path, self.render(format_of(path, "svg")))

    def render(self, format: str) -> bytes:
        if format not in PICTURE_FORMATS:
            raise InputError(f"A picture's formats are {quoted(PICTURE_FORMATS)}, not {format!r}.")
        if format == "dot":
            ids = {name: quoted_id(name) for name in self.scene.nodes}
            return to_dot(self.scene, ids, captions=False, kind=self.scene.kind).encode()
        if format == "svg":
            return f"{self.svg}\n".encode()
        return self._run(format, **(_PNG if format == "png" else _PDF))

    @cached_property
    def svg(self) -> str:
        """One `svg` element. The groups `n0`, `e0`... are the scene's nodes and lines."""
        titles = {f"n{k}": printable(name) for k, name in enumerate(self.scene.nodes)}
        for k, line in enumerate(self.scene.lines):
            a, _, b = line.edge
            titles[f"e{k}"] = printable(f"{a} {line.mark} {b} {line.remark}").strip()
        root = ElementTree.fromstring(self._run("svg"))
        for element in root.iter():
            element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
        for group in root.iter("g"):
            for title in group.findall("title"):
                title.text = titles.get(group.get("id", ""))
                if title.text is None:
                    group.remove(title)
        root.set("xmlns", _SVG)
        return ElementTree.tostring(root, "unicode", short_empty_elements=True)

    @cached_property
    def positions(self) -> dict[str, Point]:
        """Each node's centre, in points, with y upwards. `draw(positions=)` takes them back."""
        objects = json.loads(self._run("json0")).get("objects", [])
        centres = {item["name"]: item["pos"].split(",") for item in objects if "pos" in item}
        return {n: (float(centres[i][0]), float(centres[i][1])) for n, i in self._ids().items()}

    def _run(self, format: str, **settings: Any) -> bytes:
        nodes, edges = len(self.scene.nodes), len(self.scene.lines)
        if nodes > MOST_NODES or edges > MOST_EDGES:
            raise InputError(
                f"A picture holds {MOST_NODES:,} nodes and {MOST_EDGES:,} edges at most, not "
                f"{nodes:,} and {edges:,}. Draw the part around one node"
                + (f", with {option('around')}." if is_offered("around") else ".")
            )
        return run_graphviz(to_dot(self.scene, self._ids(), **settings), format)

    def _ids(self) -> dict[str, str]:
        """Graphviz copies ids into its output without escaping all that it should."""
        return {name: f"n{k}" for k, name in enumerate(self.scene.nodes)}

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture of {len(self.scene.nodes)} nodes and {len(self.scene.lines)} edges>"
