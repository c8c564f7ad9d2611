"""Groups, and their typical values."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from statistics import median
from typing import TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def median_of(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


def medians_of(tables: Sequence[Mapping[str, float | None]]) -> dict[str, float]:
    names = dict.fromkeys(name for table in tables for name in table)
    medians = {name: median_of(table.get(name) for table in tables) for name in names}
    return {name: value for name, value in medians.items() if value is not None}


def commonest(names: Iterable[str], default: str) -> str:
    """The default wins a tie."""
    counts = Counter(names)
    return max([default, *sorted(counts)], key=counts.__getitem__)
