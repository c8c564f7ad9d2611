"""Marking the variables that an experiment changed."""

from andrey.graphs.targets import environments_in
from andrey.result import StructureOutput
from andrey.viz.scene import MUTED, Scene


def show_targets(scene: Scene, result: StructureOutput) -> None:
    found = environments_in(result.metadata)
    changed = (
        {change.column for change in found.changes if change.kind != "same"} if found else set()
    )
    for name in changed & scene.nodes.keys():
        scene.nodes[name].is_target = True
    if changed & scene.nodes.keys():
        scene.legend.append([("double border: the target of an experiment", MUTED)])
