"""What a summary is shown as, in plain text, before any format's escaping."""

from typing import NamedTuple


class Table(NamedTuple):
    title: str
    caption: str  # continues the title's sentence
    headings: list[str]
    rows: list[list[str]]
    keys: int  # how many of the first columns say what a row is about


class Listing(NamedTuple):
    title: str
    items: list[tuple[str, str]]  # who, and what is said of them


Block = Table | Listing
