"""Categorical networks in the Bayesian Interchange Format."""

import gzip
import math
import re
import zlib
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np

from andrey.errors import InputError, quoted
from andrey.files import StrPath, read_text, write_atomically
from andrey.graphs.cycles import find_cycle
from andrey.networks.distributions import MOST_PROBABILITIES, ProbabilityTable
from andrey.networks.network import BayesianNetwork

_WORD = r'[^\s,;(){}|\["\]]+'
_COMMENT_OR_QUOTE = re.compile(
    r'(?<!\S)//[^\n]*|/\*.*?(?:\*/|\Z)|(?<![^\s,({|])"(?P<quoted>[^"\n]*)"', re.DOTALL
)
_PROPERTY = re.compile(r"(?<=[{;}])\s*property\s(?:[^;\n{}]|\{[^{}\n]*\})*;")
_BLOCK = re.compile(
    r"\s*(?:network\b[^{}]*\{[^{}]*\}"
    r"|variable\s(?P<name>[^{}]*)\{\s*type\s+discrete(?P<count>[^{}]*)"
    r"\{(?P<levels>[^{}]*)\}[\s;]*\}"
    r"|probability\s*\((?P<family>[^(){}]*)\)\s*\{(?P<entries>[^{}]*)\})"
)


def read_bif(path: StrPath) -> BayesianNetwork:
    """Read a `.bif` or `.bif.gz` file.

    Parameters
    ----------
    path : path
        The file.

    Returns
    -------
    BayesianNetwork
        The graph, with a probability table for each variable.

    Raises
    ------
    InputError
        If the file cannot be read, or is not valid BIF.

    Examples
    --------
    >>> asia = andrey.data.load_dataset("asia", n=500, categorical=True)
    >>> andrey.write_bif(andrey.fit_parameters(asia.truth, asia.data), "asia.bif")
    >>> andrey.read_bif("asia.bif").structure == asia.truth
    True
    """
    if Path(path).suffix.lower() != ".gz":
        text = read_text(path)
    else:
        try:
            text = gzip.decompress(Path(path).read_bytes()).decode("utf-8-sig")
        except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
            raise InputError(f"Cannot read {path}: {error}") from None
    try:
        return _parse(_PROPERTY.sub("", _COMMENT_OR_QUOTE.sub(_masked, text)).rstrip())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_bif(network: BayesianNetwork, path: StrPath) -> None:
    """Write a network whose variables are all categorical as a BIF file.

    Parameters
    ----------
    network : BayesianNetwork
        The network, as from `andrey.fit_parameters`.
    path : path
        The file to write.

    Raises
    ------
    InputError
        If a variable is continuous, or the file cannot be written.

    Examples
    --------
    >>> asia = andrey.data.load_dataset("asia", n=500, categorical=True)
    >>> andrey.write_bif(andrey.fit_parameters(asia.truth, asia.data), "asia.bif")
    """
    tables = network.tables()
    levels = {name: list(map(_written, table.levels)) for name, table in tables.items()}
    lines = ["network unknown {", "}"]
    for name in tables:
        states = f"[ {len(levels[name])} ] {{ {', '.join(levels[name])} }}"
        lines += [f"variable {_written(name)} {{", f"  type discrete {states};", "}"]
    for name, table in tables.items():
        given = f" | {', '.join(map(_written, table.parents))}" if table.parents else ""
        lines.append(f"probability ( {_written(name)}{given} ) {{")
        for setting in np.ndindex(table.probabilities.shape[:-1]):
            words = [levels[p][k] for p, k in zip(table.parents, setting, strict=True)]
            head = f"({', '.join(words)})" if words else "table"
            lines.append(f"  {head} {', '.join(map(repr, table.probabilities[setting].tolist()))};")
        lines.append("}")
    write_atomically(path, "\n".join(lines) + "\n")


def _written(name: str) -> str:
    if '"' in name or len(f"{name} ".splitlines()) > 1:
        raise InputError(f"BIF cannot hold the quote or line break in {name!r}. Rename it.")
    is_plain = re.fullmatch(_WORD, name) and not re.search(r"/[/*]|\Aproperty\Z", name)
    return name if is_plain else f'"{name}"'


def _masked(found: re.Match[str]) -> str:
    """Nothing for a comment. Within quotes, punctuation is encoded so that it parts nothing."""
    return "" if found["quoted"] is None else f'"{quote(found["quoted"], safe="")}"'


def _blocks(text: str) -> list[re.Match[str]]:
    blocks, place = [], 0
    while place < len(text):
        block = _BLOCK.match(text, place)
        if block is None:
            raise InputError(
                f"expected a variable or a probability at {text[place:].strip()[:50]!r}."
            )
        blocks.append(block)
        place = block.end()
    return blocks


def _parse(text: str) -> BayesianNetwork:
    blocks = _blocks(text)
    levels: dict[str, tuple[str, ...]] = {}
    for block in (block for block in blocks if block["name"]):
        name, count = _name(block["name"]), re.search(r"[0-9]{1,9}", block["count"])
        found = tuple(_names(block["levels"], int(count[0]) if count else None))
        if name in levels:
            raise InputError(f"{name!r} is described twice.")
        if not found or len(set(found)) < len(found):
            raise InputError(f"{name!r} needs levels, all different.")
        levels[name] = found
    families: dict[str, tuple[list[str], str]] = {}
    for block in (block for block in blocks if block["family"]):
        name, *parents = [
            member
            for side in block["family"].split("|")
            for member in _names(side, 1 if _name(side) in levels else None)
        ] or [""]
        if name in families:
            raise InputError(f"{name!r} is described twice.")
        families[name] = parents, block["entries"]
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
        head, _, tail = entry[1:].rpartition(")") if entry[0] == "(" else ("", "", entry)
        words = re.findall(_WORD, tail)
        try:
            if entry[0] == "(":
                names = _names(head, len(parents))
                setting = tuple(levels[p].index(w) for p, w in zip(parents, names, strict=True))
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


def _names(text: str, count: int | None) -> list[str]:
    """Commas part the names, which may then hold blanks. Without commas, blanks part them."""
    if "," not in text and count != 1:
        return [_name(word) for word in re.findall(rf'"[^"]*"|{_WORD}', text)]
    return [_name(part) for part in text.split(",") if part.strip()]


def _name(text: str) -> str:
    word = " ".join(text.split())
    return unquote(word[1:-1]) if re.fullmatch(r'"[^"]*"', word) else word
