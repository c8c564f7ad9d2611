"""Running the Graphviz inside pygraphviz's wheel.

It gets a process of its own: in this one it would ignore Ctrl-C, is not safe on two threads, and
would print its font library's warnings.
"""

import subprocess
import sys

from andrey.errors import InputError
from andrey.workers import run_here

_PROGRAM = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog=graph.graph_attr["layout"]))
"""


def run_graphviz(dot: str, format: str) -> bytes:
    """Lay out DOT text with the engine that its `layout` attribute names, and render it."""
    command = [sys.executable, "-P", "-c", _PROGRAM, format]
    runs = []
    run_here(
        lambda _: runs.append(subprocess.run(command, input=dot.encode(), capture_output=True)),
        lambda _: "Laying out the graph.",
    )
    [done] = runs
    if done.returncode or not done.stdout:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"Graphviz could not draw this graph. {reason}")
    return done.stdout
