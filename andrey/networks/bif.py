"""Categorical networks in the Bayesian Interchange Format."""

import gzip
import math
import re
import zlib
from pathlib import Path

import numpy as np

from andrey.errors import InputError, quoted
from andrey.files import StrPath, read_text, write_atomically
from andrey.graphs.cycles import find_cycle
from andrey.networks.network import MOST_PROBABILITIES, BayesianNetwork, ProbabilityTable

_WORD = r'[^\s,;(){}|\["\]]+'
_IGNORED = re.compile(r"(?<!\S)//[^\n]*|/\*.*?(?:\*/|\Z)|(?<![^\s{;])property\s[^;\n]*;", re.DOTALL)
_BLOCK = re.compile(
    r"\s*(?:network\b[^{}]*\{[^{}]*\}"
    r"|variable\s(?P<name>[^{}]*)\{\s*type\s+discrete[^{}]*\{(?P<levels>[^{}]*)\}[\s;]*\}"
    r"|probability\s*\((?P<family>[^(){}]*)\)\s*\{(?P<entries>[^{}]*)\})"
)


def read_bif(path: StrPath) -> BayesianNetwork:
    """Read a `.bif` or `.bif.gz` file."""
    if Path(path).suffix.lower() != ".gz":
        text = read_text(path)
    else:
        try:
            text = gzip.decompress(Path(path).read_bytes()).decode("utf-8-sig")
        except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
            raise InputError(f"Cannot read {path}: {error}") from None
    try:
        return _parse(_IGNORED.sub("", text).rstrip())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_bif(network: BayesianNetwork, path: StrPath) -> None:
    """Write a network whose variables are all categorical as a BIF file."""
    tables = network.tables()
    names = [word for name, table in tables.items() for word in (name, *table.levels)]
    if unfit := [
        n for n in names if not re.fullmatch(_WORD, n) or "//" in n or "/*" in n or n == "property"
    ]:
        raise InputError(f"BIF cannot hold the names {quoted(dict.fromkeys(unfit))}. Rename them.")
    lines = ["network unknown {", "}"]
    for name, table in tables.items():
        states = f"[ {len(table.levels)} ] {{ {', '.join(table.levels)} }}"
        lines += [f"variable {name} {{", f"  type discrete {states};", "}"]
    for name, table in tables.items():
        given = f" | {', '.join(table.parents)}" if table.parents else ""
        lines.append(f"probability ( {name}{given} ) {{")
        for setting in np.ndindex(table.probabilities.shape[:-1]):
            levels = [tables[p].levels[k] for p, k in zip(table.parents, setting, strict=True)]
            head = f"({', '.join(levels)})" if levels else "table"
            lines.append(f"  {head} {', '.join(map(repr, table.probabilities[setting].tolist()))};")
        lines.append("}")
    write_atomically(path, "\n".join(lines) + "\n")


def _parse(text: str) -> BayesianNetwork:
    levels: dict[str, tuple[str, ...]] = {}
    families: dict[str, tuple[list[str], str]] = {}
    place = 0
    while place < len(text):
        block = _BLOCK.match(text, place)
        head = _words(block["name"] or block["family"] or "") if block else []
        if block is None or (block.lastgroup and not head):
            raise InputError(
                f"expected a variable or a probability at {text[place:].strip()[:50]!r}."
            )
        place = block.end()
        if head and head[0] in (levels if block["name"] else families):
            raise InputError(f"{head[0]!r} is described twice.")
        if block["name"]:
            levels[head[0]] = found = tuple(_words(block["levels"]))
            if not found or len(set(found)) < len(found):
                raise InputError(f"{head[0]!r} needs levels, all different.")
        elif head:
            families[head[0]] = head[1:], block["entries"]
    mentioned = {u for v, (parents, _) in families.items() for u in (v, *parents)}
    if strays := sorted((mentioned | set(levels)) - (set(levels) & set(families))):
        raise InputError(f"{quoted(strays)} must have both a variable and a probability block.")
    if not levels:
        raise InputError("there is no variable.")
    if cycle := find_cycle((p, v) for v, (parents, _) in families.items() for p in parents):
        raise InputError(f"{quoted(cycle[1:])} form a cycle.")
    return BayesianNetwork({name: _table(name, *families[name], levels) for name in levels})


def _table(
    name: str, parents: list[str], entries: str, levels: dict[str, tuple[str, ...]]
) -> ProbabilityTable:
    shape = [len(levels[v]) for v in (*parents, name)]
    if (
        math.prod(shape) > MOST_PROBABILITIES
        or len(set(parents)) < len(parents)
        or len(parents) > 31
    ):
        raise InputError(f"{name!r} has too many parents, or one twice.")
    table = np.full(shape, np.nan)
    default = np.full(shape[-1], np.nan)
    for entry in filter(None, map(str.strip, entries.split(";"))):
        head, _, tail = entry[1:].partition(")") if entry[0] == "(" else ("", "", entry)
        words = _words(tail)
        try:
            if entry[0] == "(":
                setting = tuple(
                    levels[p].index(w) for p, w in zip(parents, _words(head), strict=True)
                )
                table[setting] = np.array(words, float).reshape(shape[-1])
            elif words[0] == "default":
                default = np.array(words[1:], float).reshape(shape[-1])
            else:  # in a whole table the variable's own level changes slowest
                whole = np.array(words[words.index("table") + 1 :], float)
                table = np.moveaxis(whole.reshape(shape[-1], *shape[:-1]), 0, -1)
        except (ValueError, IndexError):
            raise InputError(f"the entry {entry[:50]!r} does not fit {name!r}.") from None
    table = np.where(np.isnan(table), default, table)
    if not ((table >= 0) & (table <= 1)).all() or (np.abs(table.sum(axis=-1) - 1) > 0.02).any():
        raise InputError(f"the probabilities of {name!r} must be complete, and add up to 1.")
    return ProbabilityTable(levels[name], tuple(parents), table)


def _words(text: str) -> list[str]:
    return [a or b for a, b in re.findall(rf'"([^"]+)"|({_WORD})', text)]
