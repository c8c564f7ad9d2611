"""What the user knows beforehand: tiers, and required and forbidden edges."""

import tomllib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from andrey.errors import InputError, quoted, suggestion
from andrey.files import StrPath, read_text
from andrey.graphs.cycles import ancestor_bits, find_cycle
from andrey.knowledge.tetrad import is_tetrad_knowledge, parse_tetrad_knowledge

# Entries of a rule matrix: `rules[a, b]` speaks of the arrow a --> b.
FREE, FORBIDDEN, REQUIRED = 0, 1, 2

_FIELDS = ("tiers", "required", "forbidden")


@dataclass(frozen=True, init=False)
class Knowledge:
    """Background knowledge, by column name.

    No edge points from a later tier to an earlier one; a column in no tier is free. `required` and
    `forbidden` hold `(cause, effect)` pairs. Forbid both directions to keep two columns apart.
    """

    tiers: tuple[tuple[str, ...], ...]
    required: tuple[tuple[str, ...], ...]
    forbidden: tuple[tuple[str, ...], ...]

    def __init__(
        self,
        *,
        tiers: Iterable[Iterable[str]] = (),
        required: Iterable[Sequence[str]] = (),
        forbidden: Iterable[Sequence[str]] = (),
    ) -> None:
        for field, groups in zip(_FIELDS, (tiers, required, forbidden), strict=True):
            object.__setattr__(self, field, _name_groups(field, groups))
        self._check_consistency()

    @classmethod
    def read(cls, path: StrPath) -> "Knowledge":
        """From a TOML file whose keys are this class's keywords, or a file of Tetrad's."""
        text = unicodedata.normalize("NFC", read_text(path))
        if is_tetrad_knowledge(text):
            return cls(**parse_tetrad_knowledge(str(path), text))
        try:
            content = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{path} is not a TOML file: {error}. One of Tetrad's starts with /knowledge."
            ) from None
        for key in content.keys() - _FIELDS:
            raise InputError(f"{path} has the key {key!r}; the keys are {quoted(_FIELDS)}.")
        return cls(**content)

    def to_dict(self) -> dict[str, list[list[str]]]:
        return {field: [list(group) for group in getattr(self, field)] for field in _FIELDS}

    def rules(self, columns: Sequence[str]) -> np.ndarray:
        """The rule matrix over `columns`. The reverse of a required arrow is forbidden."""
        index = {name: i for i, name in enumerate(columns)}
        groups = self.tiers + self.required + self.forbidden
        if unknown := dict.fromkeys(n for group in groups for n in group if n not in index):
            hints = [(name, suggestion(name, columns, likeness=0.3)) for name in [*unknown][:10]]
            listed = ", ".join(f"{name!r}{hint}" for name, hint in hints)
            raise InputError(f"The knowledge names columns that the data lack: {listed}.")
        rules = np.zeros((len(columns), len(columns)), np.int8)
        earlier: list[int] = []
        for tier in self.tiers:
            members = [index[name] for name in tier]
            rules[np.ix_(members, earlier)] = FORBIDDEN
            earlier += members
        for a, b in self.forbidden:
            rules[index[a], index[b]] = FORBIDDEN
        for a, b in self.required:
            rules[index[a], index[b]], rules[index[b], index[a]] = REQUIRED, FORBIDDEN
        return rules

    def _check_consistency(self) -> None:
        tier_of: dict[str, int] = {}
        for number, tier in enumerate(self.tiers):
            for name in tier:
                if tier_of.setdefault(name, number) != number:
                    raise InputError(f"{name!r} is in two tiers.")
        for a, b in sorted(set(self.required) & set(self.forbidden)):
            raise InputError(f"{a!r} --> {b!r} is both required and forbidden.")
        if cycle := find_cycle((a, b) for a, b in self.required):
            raise InputError(f"The required edges form a cycle: {' --> '.join(map(repr, cycle))}.")

        index = {name: i for i, name in enumerate({n: 0 for edge in self.required for n in edge})}
        ancestors = ancestor_bits([(index[a], index[b]) for a, b in self.required], len(index))
        tiered = [name for name in index if name in tier_of]
        for early in tiered:
            for late in tiered:
                if tier_of[late] > tier_of[early] and ancestors[index[early]] >> index[late] & 1:
                    raise InputError(
                        f"The required edges make {late!r} a cause of {early!r}, "
                        "which is in an earlier tier."
                    )


def _name_groups(field: str, groups: Any) -> tuple[tuple[str, ...], ...]:
    example = '[["a", "b"], ["c"]]' if field == "tiers" else '[["cause", "effect"]]'

    def items(value: Any) -> list[Any]:
        if isinstance(value, str | bytes | dict) or not isinstance(value, Iterable):
            raise InputError(f"{field} must look like {example}; found {value!r}.")
        return list(value)

    named = tuple(tuple(map(str, items(group))) for group in items(groups))
    for group in named:
        if field != "tiers" and (len(group) != 2 or group[0] == group[1]):
            raise InputError(f"Each {field} edge is a pair of two columns; found {group!r}.")
    return named
