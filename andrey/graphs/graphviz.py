"""Running the Graphviz inside pygraphviz's wheel.

It gets a process of its own: in this one it would ignore Ctrl-C, is not safe on two threads, and
would print its warnings.
"""

import json
import subprocess
import sys
from typing import Any

from andrey.errors import InputError
from andrey.workers import run_here

_OPENING = """
import json, sys, pygraphviz
try:
    graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
except pygraphviz.DotError:
    sys.exit(1)
"""
_RENDERING = """
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog=graph.graph_attr["layout"]))
"""
_LISTING = """
def settings(item):
    return {key: item.attr[key] for key in sys.argv[1:] if item.attr[key]}

print(json.dumps({
    "is_directed": graph.directed,
    "settings": dict(graph.graph_attr),
    "nodes": {node: settings(node) for node in graph.nodes()},
    "edges": [[*edge, settings(edge)] for edge in graph.edges()],
}))
"""


def run_graphviz(dot: str, format: str) -> bytes:
    """Lay out DOT text with the engine that its `layout` attribute names, and render it."""
    return _run(dot, _RENDERING, [format], "draw")


def parse_dot(dot: str, attributes: list[str]) -> dict[str, Any]:
    """The graph's settings, and its nodes and edges with those of `attributes` that they have."""
    return json.loads(_run(dot, _LISTING, attributes, "read"))


def _run(dot: str, program: str, arguments: list[str], verb: str) -> bytes:
    command = [sys.executable, "-P", "-c", _OPENING + program, *arguments]
    runs = []
    run_here(
        lambda _: runs.append(subprocess.run(command, input=dot.encode(), capture_output=True)),
        lambda _: f"Waiting for Graphviz to {verb} the graph.",
    )
    [done] = runs
    if done.returncode or not done.stdout:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"Graphviz could not {verb} this graph. {reason}")
    return done.stdout
