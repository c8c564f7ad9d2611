"""Columns that are declared to be ordered scales, and the order of their levels."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from andrey.advice import option
from andrey.errors import InputError, quoted, suggestion
from andrey.tables.table import Table

Scales = Iterable[str] | Mapping[str, Iterable[object]]

_LEADING_NUMBER = re.compile(r"[<>≤≥(\[]?=? ?[$€£]?(-?\d+(?:\.\d+)?)")
# Answers whose order goes without saying. Those that share a place are joined by a bar.
_USUAL_ORDERS = (
    "false|no, true|yes",
    "none|no, very low, low, medium|moderate|normal|mid|average, high, very high",
    "none, mild, moderate, severe, very severe",
    "xs, s|small, m|medium, l|large, xl",
    "very poor|very bad, poor|bad, fair|average, good, very good, excellent",
    "never, rarely|seldom, sometimes|occasionally, often|frequently, usually|very often, always",
    "strongly disagree, disagree, somewhat disagree|slightly disagree, "
    "neutral|neither|undecided|neither agree nor disagree, somewhat agree|slightly agree, agree, "
    "strongly agree",
    "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
)


def with_scales(table: Table, ordinal: Scales) -> Table:
    """Each is a name, a name with its levels as in `size=S<M<L`, or a key of a dict of levels."""
    orders = dict(table.orders)
    for name, given in _named(table, ordinal).items():
        if name not in table.names:
            raise InputError(
                f"ordinal: there is no column {name!r}{suggestion(name, table.names)}."
            )
        levels = table.levels[table.names.index(name)]
        if levels is None:
            orders[name] = ()
        elif given:
            if lacking := [level for level in levels if level not in given]:
                raise InputError(f"ordinal: the order of {name!r} lacks {quoted(lacking)}.")
            orders[name] = tuple(given)
        elif name not in orders:
            orders[name] = _evident_order(name, levels)
    return replace(table, orders=orders, settled=table.settled.union(orders))


def _named(table: Table, ordinal: Scales) -> dict[str, list[str]]:
    if isinstance(ordinal, Mapping):
        return {str(name): list(map(str, levels)) for name, levels in ordinal.items()}
    named: dict[str, list[str]] = {}
    for item in ordinal:
        name, _, levels = item.partition("=") if item not in table.names else (item, "", "")
        named[name] = [level.strip() for level in levels.split("<")] if levels else []
    return named


def _evident_order(name: str, levels: tuple[str, ...]) -> tuple[str, ...]:
    """By the numbers that the levels start with, or else as such words are commonly ordered."""
    starts = {level: _LEADING_NUMBER.match(level.replace(",", "")) for level in levels}
    # "<10" comes before "10-19", and ">10" after "10".
    candidates = [
        {
            level: float(found[1]) + 1e-9 * ((level[0] == ">") - (level[0] == "<"))
            for level, found in starts.items()
            if found
        }
    ]
    for order in _USUAL_ORDERS:
        place = {word: k for k, words in enumerate(order.split(", ")) for word in words.split("|")}
        words = {level: level.casefold().replace("_", " ") for level in levels}
        candidates.append({level: place[word] for level, word in words.items() if word in place})
    for places in candidates:
        if len(set(places.values())) == len(levels):
            return tuple(sorted(levels, key=places.__getitem__))
    if len(levels) == 2:
        return levels
    example = option("ordinal", [f"{name}={'<'.join(levels[:6])}"])
    raise InputError(
        f"The order of the levels of {name!r} is not evident. Give it, as in {example}."
    )
