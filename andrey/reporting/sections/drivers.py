"""What drives the outcome, by how much and how surely."""

from typing import Any, NamedTuple

from andrey.knowledge import comes_after
from andrey.reporting.links import Link
from andrey.reporting.outcome import Outcome, distances
from andrey.reporting.relations import Relation, relation_of
from andrey.reporting.sizes import SizedEffect
from andrey.reporting.study import Study

_MOST_DRIVERS = 6
_LARGE = 1 / 3  # of the largest effect along a link


class Driver(NamedTuple):
    name: str
    standing: str  # one of `_STANDINGS`
    link: Link | None  # its own to the outcome
    is_earlier: bool  # it surely comes before the outcome, if it bears on it at all
    effect: SizedEffect | None
    relation: Relation | None


# How each kind of driver ranks. Within a rank, the larger effect comes first.
_STANDINGS = {
    "cause": 0,  # a sure arrow
    "link": 0,  # a sure link, which may run either way or through a hidden cause
    "indirect": 0,  # a path of sure arrows
    "distant": 1,  # a path that is not sure, and an effect that is clear however the others lie
    "unsure": 2,  # a link that may be chance
    "unlinked": 3,  # known to come earlier, and with a clear estimate, but with no edge
}


def facts(study: Study) -> dict[str, Any] | None:
    if (outcome := study.outcome) is None:
        return None
    own = {link.other(outcome.name): link for link in study.links if outcome.name in link.edge[::2]}
    drivers = _drivers(study, outcome, own)
    rest = {name: link for name, link in own.items() if name not in study.causes}
    return {
        "outcome": outcome,
        "drivers": drivers[:_MOST_DRIVERS],
        "further": [driver.name for driver in drivers[_MOST_DRIVERS:]],
        "followers": [
            (name, relation_of(outcome.table, name, outcome.name, outcome.event))
            for name, link in rest.items()
            if link.edge.mark != "<->" and not link.is_dictated
        ],
        "confounded": [name for name, link in rest.items() if link.edge.mark == "<->"],
    }


def _drivers(study: Study, outcome: Outcome, own: dict[str, Link]) -> list[Driver]:
    arrows = [link.edge for link in study.links if link.edge.mark == "-->"]
    ancestors, earlier = distances(arrows, outcome.name), _known_earlier(study, outcome)
    drivers = []
    for name in study.causes:
        link, effect = own.get(name), study.effects.get(name)
        if link and link.is_doubtful:
            link = None
        if link:
            standing = "cause" if link.edge.mark == "-->" else "link" if link.is_sure else "unsure"
        elif not (effect and any(size.is_clear_in_every_order for size in effect.known)):
            continue
        elif name in ancestors:
            standing = "indirect"
        elif any(size.estimate and size.estimate.has_path for size in effect.known):
            standing = "distant"
        elif name in earlier:
            standing = "unlinked"
        else:
            continue
        is_earlier = name in earlier or name in ancestors or bool(link and link.edge.mark == "o->")
        relation = relation_of(outcome.table, name, outcome.name, outcome.event)
        drivers.append(Driver(name, standing, link, is_earlier, effect, relation))
    # Nearly everything has some unsure path to the outcome, so only a large effect is singled out.
    largest = max((d.effect.spread for d in drivers if d.effect and d.link), default=0.0)
    drivers = [
        d
        for d in drivers
        if d.standing != "distant" or (d.effect and d.effect.least_spread >= _LARGE * largest)
    ]
    return sorted(drivers, key=_rank)


def _known_earlier(study: Study, outcome: Outcome) -> set[str]:
    if (knowledge := study.plan.knowledge) is None:
        return set()
    names = study.graph.labels
    is_before = comes_after(knowledge, names)[names.index(outcome.name)]
    return {name for name, before in zip(names, is_before, strict=True) if before}


def _rank(driver: Driver) -> tuple[float, ...]:
    link, spread = driver.link, driver.effect.spread if driver.effect else 0.0
    doubt = -round(link.confidence or 0, 1) if link and not link.is_sure else 0.0
    return _STANDINGS[driver.standing], doubt, -spread, -(link.clarity if link else 0.0)
