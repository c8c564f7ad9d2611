"""Tetrad's knowledge files, as tiers and lists of edges."""

import re
from itertools import product
from typing import Any, NamedTuple

from andrey.errors import InputError

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
# After "/knowledge comma", only commas part the names, which may then hold blanks.
_TITLE = re.compile(r"/?knowledge(?P<comma>\s+comma)?", re.IGNORECASE)
_NAME = re.compile(r'"([^"]*)"|([^\s,;]+)')
_NAME_BETWEEN_COMMAS = re.compile(r'"([^"]*)"|([^\s,](?:[^,]*[^\s,])?)')
# A star rules out edges within the tier; a dash, its edges to any tier but the next.
_TIER = re.compile(r'"?(?P<number>[0-9]{1,9})(?P<flags>[*-]{0,2})"?(?:[\s,;]+(?P<names>.*))?')
WILDCARD = "*"
_MOST_EDGES = 5_000_000

Block = tuple[list[str], list[str]]  # every edge from the first names to the second


class Line(NamedTuple):
    file: str
    number: int
    text: str
    name_pattern: re.Pattern[str]

    def names(self) -> list[str]:
        return [in_quotes or bare for in_quotes, bare in self.name_pattern.findall(self.text)]

    def error(self, wanted: str) -> InputError:
        return InputError(
            f"Line {self.number} of {self.file} must hold {wanted}, not {self.text[:60]!r}."
        )


def is_tetrad_knowledge(text: str) -> bool:
    return any(opens_knowledge(line) for _, line in _content(text)[:1])


def opens_knowledge(line: str) -> bool:
    keyword = _keyword(line)
    return keyword in _SECTIONS or bool(_TITLE.fullmatch(keyword))


def parse_tetrad_knowledge(file: str, text: str) -> dict[str, Any]:
    """The keywords of `Knowledge`."""
    sections = _sections(file, text)
    tiers, barred = _tiers(sections["addtemporal"])
    required = _groups(sections["requiredgroup"]) + _pairs(sections["requiredirect"])
    barred += _groups(sections["forbiddengroup"])
    forbidden = _pairs(sections["forbiddirect"])
    if sum(len(a) * len(b) for a, b in required + barred + forbidden) > _MOST_EDGES:
        raise InputError(f"{file} speaks of more than {_MOST_EDGES:,} edges, which is the limit.")
    # As in Tetrad, a required edge is an exception to what a tier or a group rules out.
    exceptions = set(_edges(required))
    ruled_out = [(a, b) for a, b in _edges(barred) if a != b and (a, b) not in exceptions]
    return {
        "tiers": tiers,
        "required": _edges(required),
        "forbidden": ruled_out + _edges(forbidden),
    }


def _sections(file: str, text: str) -> dict[str, list[Line]]:
    sections: dict[str, list[Line]] = {key: [] for key in _SECTIONS}
    current, name_pattern = None, _NAME
    for number, content in _content(text):
        line, keyword = Line(file, number, content, name_pattern), _keyword(content)
        if keyword in sections:
            current = keyword
        elif current is not None:
            sections[current].append(line)
        elif title := _TITLE.fullmatch(keyword):
            name_pattern = _NAME_BETWEEN_COMMAS if title["comma"] else _NAME
        else:
            raise line.error(f"one of {', '.join(_SECTIONS)}")
    return sections


def _tiers(lines: list[Line]) -> tuple[list[list[str]], list[Block]]:
    """The tiers in the order of their numbers, and the edges that their flags rule out."""
    members: dict[int, list[str]] = {}
    flags: dict[int, str] = {}
    for line in lines:
        found = _TIER.fullmatch(line.text)
        if not found:
            raise line.error("a tier's number, and then its names")
        number, names = int(found["number"]), line._replace(text=found["names"] or "").names()
        if names[:1] == [WILDCARD] and len(names) > 1:
            raise line.error(
                f"either '{number}*', to rule out edges within the tier, or a '*' after the "
                "names, to stand for all other columns"
            )
        members[number] = list(dict.fromkeys(members.get(number, []) + names))
        flags[number] = flags.get(number, "") + found["flags"]

    barred = []
    numbers = sorted(members)
    for number in numbers:
        targets = [number] if "*" in flags[number] else []
        if "-" in flags[number]:
            targets += [later for later in numbers if later > number + 1]
        for target in targets:
            if WILDCARD in members[number] + members[target]:
                raise InputError(
                    f"In {lines[0].file}, the flag of tier {number} bears on the columns that '*' "
                    "stands for. Write their names in its place."
                )
            barred.append((members[number], members[target]))
    filled = [number for number in numbers if members[number]]
    if len(filled) == 1 and "*" in flags[filled[0]]:
        return [], barred  # a lone tier orders nothing, but this one keeps its members apart
    return [members[number] for number in numbers], barred


def _pairs(lines: list[Line]) -> list[Block]:
    for line in lines:
        if len(line.names()) != 2:
            raise line.error("two names, a cause and its effect")
    return [([cause], [effect]) for cause, effect in map(Line.names, lines)]


def _groups(lines: list[Line]) -> list[Block]:
    if len(lines) % 2:
        raise lines[-1].error("a line of causes, followed by a line of effects")
    return [(a.names(), b.names()) for a, b in zip(lines[::2], lines[1::2], strict=True)]


def _edges(blocks: list[Block]) -> list[tuple[str, str]]:
    return [edge for causes, effects in blocks for edge in product(causes, effects)]


def _content(text: str) -> list[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers."""
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [(n, line) for n, line in lines if _keyword(line) and not line.startswith(("//", "#"))]


def _keyword(line: str) -> str:
    """A spreadsheet pads a short line with delimiters, and may put it in quotes."""
    return line.strip().strip(',;"\t ').lower()
