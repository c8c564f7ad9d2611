"""The formats that a result can be written in, and the endings of file names that choose them."""

import os

from andrey.errors import InputError
from andrey.files import StrPath

PICTURE_FORMATS = ("svg", "png", "pdf", "dot")

# The first match wins, so a double ending comes before its last part.
_FORMAT_OF_ENDING = {
    ".json": "json",
    ".svg": "svg",
    ".png": "png",
    ".pdf": "pdf",
    ".dot": "dot",
    ".gv": "dot",
    ".graphml": "graphml",
    ".dagitty": "dagitty",
    ".adjacency.csv": "adjacency",
    ".csv": "edges",
    ".tetrad": "tetrad",
    ".tetrad.txt": "tetrad",
    ".txt": "text",
}
FORMATS = tuple(dict.fromkeys(_FORMAT_OF_ENDING.values()))


def format_of(path: StrPath, default: str) -> str:
    """The format that a file's name asks for. A name with no ending, like a pipe's, asks none."""
    name = os.path.basename(path).lower()
    if not os.path.splitext(name)[1]:
        return default
    for ending, form in _FORMAT_OF_ENDING.items():
        if f".{name}".endswith(ending):
            return form
    raise InputError(f"Cannot write {path}: the name must end in {', '.join(_FORMAT_OF_ENDING)}.")
