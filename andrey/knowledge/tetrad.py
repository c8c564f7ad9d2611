"""Tetrad's knowledge files, as tiers and lists of edges."""

import re
from itertools import permutations, product

from andrey.errors import InputError

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
_NAME = re.compile(r'"([^"]*)"|([^\s,]+)')
# A star rules out edges within the tier; a dash, its edges to any tier but the next.
_TIER = re.compile(r"([0-9]{1,9})([*-]{0,2})")
_MOST_EDGES = 5_000_000


def is_tetrad_knowledge(text: str) -> bool:
    first = next((words[0].lower() for _, words in _lines(text)), "")
    return first in ("/knowledge", "knowledge", *_SECTIONS)


def parse_tetrad_knowledge(name: str, text: str) -> dict[str, list[list[str]]]:
    """The keywords of `Knowledge`."""
    sections: dict[str, list[tuple[int, list[str]]]] = {key: [] for key in _SECTIONS}
    current = None
    for number, words in _lines(text):
        keyword = words[0].lower() if len(words) == 1 else ""
        if keyword in sections:
            current = keyword
        elif current is not None:
            sections[current].append((number, words))
        elif keyword not in ("/knowledge", "knowledge"):
            raise _error(name, number, words, f"one of {', '.join(_SECTIONS)}")

    tiers, barred = _tiers(name, sections["addtemporal"])
    blocks = {
        "required": _groups(name, sections["requiredgroup"]),
        "forbidden": barred + _groups(name, sections["forbiddengroup"]),
    }
    for field, section in (("required", "requiredirect"), ("forbidden", "forbiddirect")):
        for number, words in sections[section]:
            if len(words) != 2:
                raise _error(name, number, words, "two names, a cause and its effect")
            blocks[field].append((words[:1], words[1:]))
    if sum(len(a) * len(b) for pairs in blocks.values() for a, b in pairs) > _MOST_EDGES:
        raise InputError(f"{name} speaks of more than {_MOST_EDGES:,} edges, which is the limit.")
    edges = {
        field: [[*e] for a, b in pairs for e in (permutations(a, 2) if a is b else product(a, b))]
        for field, pairs in blocks.items()
    }
    return {"tiers": tiers, **edges}


Block = tuple[list[str], list[str]]  # every edge from the first names to the second


def _tiers(name: str, lines: list[tuple[int, list[str]]]) -> tuple[list[list[str]], list[Block]]:
    members: dict[int, list[str]] = {}
    marks: dict[int, str] = {}
    for number, words in lines:
        if not (found := _TIER.fullmatch(words[0])):
            raise _error(name, number, words, "a tier's number, and then its names")
        tier = int(found[1])
        members.setdefault(tier, []).extend(word for word in words[1:] if word != "*")
        marks[tier] = marks.get(tier, "") + found[2] + "*" * (words[1:2] == ["*"])
    order = sorted(members)
    tiers = [list(dict.fromkeys(members[tier])) for tier in order]
    barred = []
    for place, (tier, names) in enumerate(zip(order, tiers, strict=True)):
        barred += [(names, names)] * ("*" in marks[tier])
        barred += [(names, later) for later in tiers[place + 2 :] if "-" in marks[tier]]
    return tiers, barred


def _groups(name: str, lines: list[tuple[int, list[str]]]) -> list[Block]:
    if len(lines) % 2:
        raise _error(name, *lines[-1], "a line of causes, followed by a line of effects")
    return [(lines[k][1], lines[k + 1][1]) for k in range(0, len(lines), 2)]


def _lines(text: str) -> list[tuple[int, list[str]]]:
    split = (
        (number, [in_quotes or bare for in_quotes, bare in _NAME.findall(line)])
        for number, line in enumerate(text.split("\n"), 1)
        if not line.lstrip().startswith(("//", "#"))
    )
    return [(number, words) for number, words in split if words]


def _error(name: str, number: int, words: list[str], wanted: str) -> InputError:
    return InputError(f"Line {number} of {name} must hold {wanted}, not {' '.join(words)[:60]!r}.")
