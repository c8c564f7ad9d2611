"""The error for bad input, and the wording its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The data, a file or a setting cannot be used. The message says why and what to change."""


def quoted(names: Iterable[object], most: int = 8) -> str:
    """Names for a message: `'a', 'b' and 'c'`, cut short after `most`."""
    shown = [repr(name) for name in names]
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def suggestion(name: object, known: Iterable[str], likeness: float = 0.6) -> str:
    """` (did you mean 'x'?)` for the known name nearest to a mistyped one, or nothing."""
    by_lower_case = {option.lower(): option for option in known}
    nearest = get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=likeness)
    return f" (did you mean {by_lower_case[nearest[0]]!r}?)" if nearest else ""


def printable(name: str) -> str:
    """A name for the terminal: line breaks and escape codes are shown, not obeyed."""
    return name if name.isprintable() else repr(name)
