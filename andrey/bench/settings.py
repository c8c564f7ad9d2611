"""Checking the tables of a TOML file against the keys and values they may hold."""

import hashlib
import tomllib
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from andrey.errors import InputError, quoted, suggestion
from andrey.files import read_text

Table = dict[str, Any]


class Rule(NamedTuple):
    description: str
    test: Callable[[Any], bool]


def whole(lowest: int) -> Rule:
    return Rule(
        f"a whole number from {lowest} up", lambda value: type(value) is int and value >= lowest
    )


def choice(*options: str) -> Rule:
    return Rule("one of " + ", ".join(map(repr, options)), lambda value: value in options)


def distinct(item: Rule) -> Rule:
    """A list of different values, or a single value standing for a list of one."""
    return Rule(
        f"{item.description}, or a list of those without repeats",
        lambda value: (
            value != []
            and all(map(item.test, listed(value)))
            and len(set(listed(value))) == len(listed(value))
        ),
    )


def listed(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list) else (value,)


FLAG = Rule("true or false", lambda value: type(value) is bool)
TEXT = Rule("text", lambda value: isinstance(value, str))
NAME = Rule(
    "a line of text", lambda value: TEXT.test(value) and value.isprintable() and bool(value.strip())
)
POSITIVE = Rule("a positive number", lambda value: type(value) in (int, float) and 0 < value < 1e15)
TABLE = Rule("a table", lambda value: isinstance(value, dict))
TABLES = Rule(
    "one or more tables, each under [[double brackets]]",
    lambda value: isinstance(value, list) and bool(value) and all(map(TABLE.test, value)),
)


def read_toml(path: Path) -> Table:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def check_table(table: Table, rules: Mapping[str, Rule], required: Iterable[str] = ()) -> None:
    for key, value in table.items():
        check_known(key, rules, "key")
        if not rules[key].test(value):
            raise InputError(f"{key!r} must be {rules[key].description}, not {value!r}.")
    for key in required:
        if key not in table:
            raise InputError(f"The key {key!r} is missing.")


def check_known(name: str, known: Collection[str], noun: str) -> None:
    if name not in known:
        choices = f"Known: {quoted(known, most=30)}." if known else "There are none."
        raise InputError(f"Unknown {noun} {name!r}{suggestion(name, known)}. {choices}")


def only_one(table: Table, keys: Collection[str]) -> str:
    """Which of several alternative keys the table has."""
    present = [key for key in keys if key in table]
    if len(present) != 1:
        raise InputError(f"Give exactly one of the keys {quoted(keys)}.")
    return present[0]


def digest_of_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        try:
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return digest.hexdigest()
