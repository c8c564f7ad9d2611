"""What the user knows beforehand: an order of the columns, and required and forbidden edges."""

import tomllib
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from andrey.errors import InputError, quoted, suggestion
from andrey.files import StrPath, read_text
from andrey.graphs.cycles import ancestor_bits, find_cycle
from andrey.knowledge.tetrad import WILDCARD, is_tetrad_knowledge, parse_tetrad_knowledge

# Entries of a rule matrix: `rules[a, b]` speaks of the arrow a --> b.
FREE, FORBIDDEN, REQUIRED = 0, 1, 2
NO_TIER = -1

_GROUPS = ("tiers", "required", "forbidden")
_ENDS = ("first", "last")

Names = Iterable[str] | str | None


@dataclass(frozen=True, init=False, repr=False)
class Knowledge:
    """Background knowledge, by column name.

    Parameters
    ----------
    tiers : lists of names
        No column causes one in an earlier tier, directly or through others. `"*"` stands for every
        column that is not named. Without it, such a column may lie anywhere in the order.
    required, forbidden : (cause, effect) pairs
        Single edges. Forbid both directions to keep two columns apart.
    first : names
        No other column causes these. They may cause each other.
    last : names
        These cause no other column. They may cause each other.

    Raises
    ------
    InputError
        If the statements contradict each other, or there is only one tier.

    Examples
    --------
    >>> known = andrey.Knowledge(tiers=[["smoke"], ["*"]], required=[("lung", "either")])
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> andrey.fit(data, knowledge=known).parents("lung")
    ['smoke']
    """

    tiers: tuple[tuple[str, ...], ...]
    required: tuple[tuple[str, ...], ...]
    forbidden: tuple[tuple[str, ...], ...]
    first: tuple[str, ...]
    last: tuple[str, ...]

    def __init__(
        self,
        *,
        tiers: Iterable[Iterable[str]] = (),
        required: Iterable[Sequence[str]] = (),
        forbidden: Iterable[Sequence[str]] = (),
        first: Names = (),
        last: Names = (),
    ) -> None:
        for field, groups in zip(_GROUPS, (tiers, required, forbidden), strict=True):
            object.__setattr__(self, field, name_groups(field, groups))
        for field, names in zip(_ENDS, (first, last), strict=True):
            object.__setattr__(self, field, _names(field, names))
        self._check_tiers()
        self._check_edges()

    @classmethod
    def read(cls, path: StrPath) -> "Knowledge":
        """From a TOML file whose keys are this class's keywords, or a file of Tetrad's.

        Parameters
        ----------
        path : path
            The file.

        Returns
        -------
        Knowledge
            What the file states.

        Raises
        ------
        InputError
            If the file cannot be read, has an unknown key, or contradicts itself.

        Examples
        --------
        >>> from pathlib import Path
        >>> _ = Path("known.toml").write_text('first = ["rain"]')
        >>> andrey.Knowledge.read("known.toml")
        Knowledge(first=['rain'])
        """
        text = unicodedata.normalize("NFC", read_text(path))
        if is_tetrad_knowledge(text):
            return cls(**parse_tetrad_knowledge(str(path), text))
        try:
            content = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{path} is not a TOML file: {error}. One of Tetrad's starts with /knowledge."
            ) from None
        keys = _GROUPS + _ENDS
        if unknown := sorted(content.keys() - keys):
            raise InputError(f"{path} has the key {unknown[0]!r}; the keys are {quoted(keys)}.")
        return cls(**content)

    def to_dict(self) -> dict[str, list[Any]]:
        """The knowledge as a result's metadata store it.

        Returns
        -------
        dict
            This class's keywords, with lists for values.

        Examples
        --------
        >>> andrey.Knowledge(required=[("rain", "crop")]).to_dict()
        {'tiers': [], 'required': [['rain', 'crop']], 'forbidden': []}
        """
        groups = {field: [list(group) for group in getattr(self, field)] for field in _GROUPS}
        return groups | {end: list(getattr(self, end)) for end in _ENDS if getattr(self, end)}

    def rules(self, columns: Sequence[str]) -> np.ndarray:
        """The rule matrix over `columns`. The reverse of a required arrow is forbidden.

        Parameters
        ----------
        columns : list of str
            The names, in the order of the matrix.

        Returns
        -------
        array
            `[i, j]` says whether the arrow from i to j is free, required or forbidden.

        Raises
        ------
        InputError
            If the knowledge names something that is not among `columns`.

        Examples
        --------
        >>> andrey.Knowledge(required=[("rain", "crop")]).rules(["rain", "crop"]).shape
        (2, 2)
        """
        _refuse_unknown(self, columns)
        index = {name: i for i, name in enumerate(columns)}
        rules = comes_after(self, columns) * np.int8(FORBIDDEN)
        for a, b in self.forbidden:
            rules[index[a], index[b]] = FORBIDDEN
        for a, b in self.required:
            rules[index[a], index[b]], rules[index[b], index[a]] = REQUIRED, FORBIDDEN
        return rules

    def __repr__(self) -> str:
        given = (f"{field}={value!r}" for field, value in self.to_dict().items() if value)
        return f"Knowledge({', '.join(given)})"

    def _check_tiers(self) -> None:
        tiers = [tier for tier in self.tiers if tier]
        if len(tiers) == 1 and not (WILDCARD in tiers[0] and (self.first or self.last)):
            raise InputError(_explain_lone_tier([name for name in tiers[0] if name != WILDCARD]))
        tier_of: dict[str, int] = {}
        for number, tier in enumerate(tiers):
            for name in tier:
                if tier_of.setdefault(name, number) != number:
                    raise InputError(f"{name!r} is in two tiers.")
        if both := [name for name in self.first if name in self.last]:
            raise InputError(f"{quoted(both)} cannot be both first and last.")
        for end, number in zip(_ENDS, (0, len(tiers) - 1), strict=True):
            if astray := [n for n in getattr(self, end) if tier_of.get(n, number) != number]:
                raise InputError(f"{astray[0]!r} is to come {end}, but its tier does not.")

    def _check_edges(self) -> None:
        if both := sorted(set(self.required) & set(self.forbidden)):
            raise InputError(f"{both[0][0]!r} --> {both[0][1]!r} is both required and forbidden.")
        if cycle := find_cycle((a, b) for a, b in self.required):
            raise InputError(f"The required edges form a cycle: {' --> '.join(map(repr, cycle))}.")

        names = list(dict.fromkeys(name for edge in self.required for name in edge))
        index = {name: i for i, name in enumerate(names)}
        ancestors = ancestor_bits([(index[a], index[b]) for a, b in self.required], len(index))
        for late, early in np.argwhere(comes_after(self, names)).tolist():
            if ancestors[early] >> late & 1:
                raise InputError(
                    f"The required edges make {names[late]!r} a cause of {names[early]!r}, "
                    "which is in an earlier tier."
                )


def tier_numbers(knowledge: Knowledge, columns: Iterable[str]) -> np.ndarray:
    """The tier of each column, or `NO_TIER`. `first` and `last` are tiers around the others."""
    tiers = knowledge.tiers if any(knowledge.tiers) else ((WILDCARD,),)
    number = {name: k for k, tier in enumerate(tiers, 1) for name in tier}
    number |= dict.fromkeys(knowledge.first, 0) | dict.fromkeys(knowledge.last, len(tiers) + 1)
    unnamed = number.get(WILDCARD, NO_TIER)
    return np.array([number.get(name, unnamed) for name in columns], int)


def comes_after(knowledge: Knowledge, columns: Sequence[str]) -> np.ndarray:
    """[a, b]: by the known order, a is no cause of b, directly or through others."""
    tiers = tier_numbers(knowledge, columns)
    is_first, is_last = (
        np.array([name in names for name in columns], bool)
        for names in (set(knowledge.first), set(knowledge.last))
    )
    is_later = (tiers[:, None] > tiers) & (tiers != NO_TIER)
    return is_later | np.outer(~is_first, is_first) | np.outer(is_last, ~is_last)


def with_ends(knowledge: Knowledge | None, first: Names, last: Names) -> Knowledge | None:
    """The knowledge with more columns that come first or last."""
    if first is None and last is None:
        return knowledge
    fields = asdict(knowledge or Knowledge())
    fields["first"] += _names("first", first)
    fields["last"] += _names("last", last)
    return Knowledge(**fields)


def for_columns(
    knowledge: Knowledge, columns: Sequence[str], excluded: Collection[str] = ()
) -> Knowledge:
    """What it says of these columns, with `"*"` written out. Only the excluded may be lacking."""
    _refuse_unknown(knowledge, [*columns, *excluded])
    present = set(columns)
    named = {name for tier in knowledge.tiers for name in tier if name != WILDCARD}
    named.update(knowledge.first, knowledge.last)
    unnamed = [name for name in columns if name not in named]
    fields: dict[str, Any] = {
        "tiers": [
            [name for name in tier if name in present and name != WILDCARD]
            + (unnamed if WILDCARD in tier else [])
            for tier in knowledge.tiers
        ]
    }
    for field in ("required", "forbidden"):
        fields[field] = [edge for edge in getattr(knowledge, field) if present.issuperset(edge)]
    for end in _ENDS:
        fields[end] = [name for name in getattr(knowledge, end) if name in present]
    return from_stored(fields)


def from_stored(fields: dict[str, Any]) -> Knowledge:
    """From keywords that no user has just typed, so that a lone tier is dropped and not refused."""
    tiers = name_groups("tiers", fields.get("tiers", ()))
    others = {key: value for key, value in fields.items() if key != "tiers"}
    return Knowledge(tiers=tiers if sum(map(bool, tiers)) > 1 else (), **others)


def name_groups(field: str, groups: Any) -> tuple[tuple[str, ...], ...]:
    example = '[["a", "b"], ["c"]]' if field == "tiers" else '[["cause", "effect"]]'

    def items(value: Any) -> list[Any]:
        if isinstance(value, str | bytes | dict) or not isinstance(value, Iterable):
            raise InputError(f"{field} must look like {example}; found {value!r}.")
        return list(value)

    def members(group: Any) -> list[Any]:
        is_wildcard = field == "tiers" and isinstance(group, str) and group == WILDCARD
        return [group] if is_wildcard else items(group)

    named = tuple(tuple(map(str, members(group))) for group in items(groups))
    for group in named:
        if field != "tiers" and (len(group) != 2 or group[0] == group[1]):
            raise InputError(f"Each {field} edge is a pair of two columns; found {group!r}.")
    return named


def _names(field: str, names: Any) -> tuple[str, ...]:
    if names is None or isinstance(names, str):
        return () if names is None else (names,)
    if isinstance(names, Iterable) and not isinstance(names, bytes | dict):
        names = list(names)
        if not any(isinstance(name, list | tuple | dict) for name in names):
            return tuple(dict.fromkeys(map(str, names)))
    raise InputError(f'{field} must look like ["a", "b"]; found {names!r}.')


def _refuse_unknown(knowledge: Knowledge, columns: Sequence[str]) -> None:
    named = [name for tier in knowledge.tiers for name in tier if name != WILDCARD]
    named += [name for edge in knowledge.required + knowledge.forbidden for name in edge]
    named += knowledge.first + knowledge.last
    known = set(columns)
    if unknown := [name for name in dict.fromkeys(named) if name not in known]:
        hints = (f"{name!r}{suggestion(name, columns, likeness=0.3)}" for name in unknown[:10])
        raise InputError(f"The knowledge names columns that the data lack: {', '.join(hints)}.")


def _explain_lone_tier(names: list[str]) -> str:
    tier = repr(names) if 0 < len(names) <= 4 else "[...]"
    return (
        "A lone tier says nothing, since no other comes before or after it. If no other column "
        f"causes its columns, write first={tier}; if they cause no other, last={tier}. Or add a "
        "tier that holds '*', for all other columns."
    )
