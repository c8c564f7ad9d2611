"""Marking the variables that an experiment changed."""

from andrey.graphs.targets import environments_in
from andrey.result import StructureOutput
from andrey.viz.scene import MUTED, Scene


def show_targets(scene: Scene, result: StructureOutput) -> None:
    if (found := environments_in(result.metadata)) is None:
        return
    changed = {change.column for change in found.changes if change.kind != "same"}
    if drawn := changed & scene.nodes.keys():
        for name in drawn:
            scene.nodes[name].is_target = True
        scene.legend.append([("double border: the target of an experiment", MUTED)])
