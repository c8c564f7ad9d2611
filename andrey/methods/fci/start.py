"""The skeletons that FCI and GFCI start from."""

import math
from collections.abc import Collection

import numpy as np

from andrey.graphs.mixed import to_mixed
from andrey.independence.skeleton import ADJACENT, SETTLED, Skeleton
from andrey.knowledge import FORBIDDEN, FREE, REQUIRED
from andrey.methods.constraints.tested import TestedProblem
from andrey.methods.fci.separators import Separator
from andrey.methods.orders.state import Ordering


def complete_start(tested: TestedProblem) -> Skeleton:
    """With hidden causes a separating set may hold more than parents, so none is ruled out."""
    skeleton, rules = tested.complete_skeleton(), tested.problem.rules
    return skeleton._replace(rules=np.where(rules == FORBIDDEN, np.int8(FREE), rules))


def scored_start(
    tested: TestedProblem, best: Ordering, variables: np.ndarray, *, same_model: bool
) -> tuple[Skeleton, Separator]:
    """The skeleton of a score search's DAG, in which the later node's parents separate a pair.

    `variables` gives the tests' number for each variable of the score search. Unless test and score
    assume the `same_model`, a pair is only taken apart if the test agrees.
    """
    skeleton = complete_start(tested)
    d = len(skeleton.rules)
    place, parents = [-1] * d, [frozenset[int]()] * d
    linked = np.zeros((d, d), bool)
    for y, v in enumerate(variables.tolist()):
        family = variables[best.parents[y, : best.size[y]]].tolist()
        place[v], parents[v] = best.place[y], frozenset(family)
        linked[v, family] = linked[family, v] = True

    def separator(x: int, y: int) -> Collection[int]:
        return parents[x if place[x] > place[y] else y]

    is_required = skeleton.rules == REQUIRED
    is_apart = (skeleton.removed_at == ADJACENT) & ~(linked | is_required | is_required.T)
    if same_model:
        # A hidden cause makes a DAG add an edge only to shield a collider, so in a triangle. The
        # other edges are spared the tests, which would wrongly remove some.
        for y, family_set in enumerate(parents):
            for x in family_set:
                if not (linked[x] & linked[y]).any():
                    skeleton.rules[x, y] = REQUIRED
        _spare_branches(linked | is_required | is_required.T, skeleton.rules)
    else:
        passes, log_alpha = tested.passes, math.log(tested.passes.alpha)
        for x, y in np.argwhere(np.triu(is_apart)).tolist():
            given = sorted(separator(x, y))
            is_apart[x, y] = is_apart[y, x] = len(given) <= passes.max_size and (
                passes.test.weighed_log_p(skeleton, x, y, given, passes.alpha) > log_alpha
            )
    skeleton.removed_at[is_apart] = SETTLED
    return skeleton, separator


def _spare_branches(linked: np.ndarray, rules: np.ndarray) -> None:
    """Keep trees that hang off the graph out of conditioning sets: no cycle passes through them."""
    neighbours = to_mixed(linked)
    leaves = [v for v, row in enumerate(neighbours) if len(row) == 1]
    for leaf in leaves:
        for stem in neighbours[leaf]:
            rules[stem, leaf], rules[leaf, stem] = REQUIRED, FORBIDDEN
            del neighbours[stem][leaf]
            if len(neighbours[stem]) == 1:
                leaves.append(stem)
