"""Naming a setting in a message, as a keyword in Python and as an option on the command line."""

import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager

_SWITCHES = ("hidden",)  # options that take no value

# The settings of the command that is running, if one is. Its worker threads read this too.
_commands: list[Collection[str]] = []


@contextmanager
def for_command(settings: Collection[str]) -> Iterator[None]:
    """Word all advice for a command that has an option for each of these keywords."""
    _commands.append(settings)
    try:
        yield
    finally:
        _commands.pop()


def option(keyword: str, value: object = None) -> str:
    """`drop_rows=[1, 5]` or `--drop-rows 1,5`; without a value, `drop_rows=` or `--drop-rows`."""
    if not _commands:
        return f"{keyword}={'' if value is None else repr(value)}"
    flag = "--" + keyword.replace("_", "-")
    if value is None or (value is True and keyword in _SWITCHES):
        return flag
    if isinstance(value, bool):
        return f"{flag} {'yes' if value else 'no'}"
    items = value if isinstance(value, list | tuple) else [value]
    return f"{flag} {shlex.quote(','.join(map(_as_cell, items)))}"


def reading_option(keyword: str) -> str:
    """The same for a setting that, in Python, only `read_table` takes."""
    return option(keyword) if _commands else f"read_table(path, {keyword}=...)"


def is_command() -> bool:
    return bool(_commands)


def is_offered(keyword: str) -> bool:
    """False if a command is running that lacks this option, so that advice must not name it."""
    return not _commands or keyword in _commands[-1]


def _as_cell(item: object) -> str:
    """The command line reads a list as one line of CSV."""
    text = str(item)
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text
