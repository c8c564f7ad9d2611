"""The figures of a script that is no campaign: stored as JSON, and shown as a table on a page.

A script hands its rows to `show`. A page holds the table between the lines
`<!-- record: NAME -->` and `<!-- end of record -->`, which `with_current_records` fills.
"""

import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import msgspec
import numba

from andrey.bench.machine import cpu_model, measured_commit
from andrey.bench.output import markdown
from andrey.bench.wording import NOTHING, duration, three_figures
from andrey.files import read_text, write_atomically
from andrey.version import VERSION

RECORDS = Path(__file__).parents[2] / "records"  # of a checkout, where the scripts are

_BLOCK = re.compile(
    r"^(?P<opening><!-- record: (?P<name>[\w/-]+) -->\n).*?(?P<closing><!-- end of record -->)$",
    re.MULTILINE | re.DOTALL,
)


class Time(msgspec.Struct, frozen=True):
    """A cell that is shown with its unit."""

    seconds: float


Cell = str | int | float | Time | None  # text is Markdown
Cells = Mapping[str, Cell]  # by heading


class Conditions(msgspec.Struct, frozen=True):
    commit: str | None
    cpu: str | None  # None where nothing is timed, and likewise the threads
    threads: int | None
    versions: dict[str, str]


class Row(msgspec.Struct, frozen=True):
    cells: dict[str, Cell]
    conditions: Conditions


def show(
    name: str,
    rows: Iterable[Cells],
    *,
    record: bool,
    packages: Sequence[str] = (),
    threads: int | None = None,
    is_timed: bool = True,
    labels: int = 1,
    order: Sequence[str] = (),
    folder: Path = RECORDS,
) -> None:
    """Print the rows as they come and, with `record`, keep them in `folder/NAME.json`.

    The first `labels` cells identify a row. A row replaces the stored one with its labels and the
    others stay, so that a part can be measured again. `order` lists the first cells of a whole
    run: stored rows are sorted by it, and dropped if they are not in it. `packages` are peers,
    whose versions are stored too. `threads` is Numba's number unless it is given. Without
    `is_timed` the figures are counts, for which the machine is not stored.
    """
    path = folder / f"{name}.json"
    counted = Conditions(measured_commit(), None, None, {"andrey": VERSION})
    conditions = _conditions(packages, threads) if is_timed else counted
    kept = {_labels(row.cells, labels): row for row in _read(path)}
    for number, cells in enumerate(rows):
        lines = _table([cells]).splitlines()
        print("\n".join(lines if number == 0 else lines[-1:]), flush=True)
        if record:
            kept[_labels(cells, labels)] = Row(dict(cells), conditions)
            places = [key for first in order for key in kept if key[0] == first] if order else kept
            _write(path, [kept[key] for key in places])


def with_current_records(page: str, folder: Path = RECORDS) -> str:
    """The page, with each marked block made afresh from the record that its marker names."""

    def regenerate(block: re.Match[str]) -> str:
        rows = _read(folder / f"{block['name']}.json")
        shown = f"{_stated(rows)}\n\n{_table([row.cells for row in rows])}"
        return f"{block['opening']}\n{shown if rows else 'Not recorded.'}\n\n{block['closing']}"

    return _BLOCK.sub(regenerate, page)


def _conditions(packages: Sequence[str], threads: int | None) -> Conditions:
    versions = {"andrey": VERSION, "python": platform.python_version()}
    versions |= {package: version(package) for package in ("numpy", "numba", *packages)}
    threads = threads or numba.config.NUMBA_NUM_THREADS
    return Conditions(measured_commit(), cpu_model(), threads, versions)


def _labels(cells: Cells, labels: int) -> tuple[Cell, ...]:
    return tuple(cells.values())[:labels]


def _read(path: Path) -> list[Row]:
    return msgspec.json.decode(read_text(path), type=list[Row]) if path.exists() else []


def _write(path: Path, rows: list[Row]) -> None:
    lines = b",\n".join(map(msgspec.json.encode, rows))
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, b"[\n" + lines + b"\n]\n")


def _stated(rows: Sequence[Row]) -> str:
    conditions = [row.conditions for row in rows]
    facts = {
        "CPU": [one.cpu for one in conditions if one.cpu],
        "Threads": [str(one.threads) for one in conditions if one.threads],
        "Packages": [" ".join(pair) for one in conditions for pair in one.versions.items()],
        "Commit": [one.commit for one in conditions if one.commit],
    }
    return " ".join(
        f"{fact}: {markdown.escape(', '.join(dict.fromkeys(values)))}."
        for fact, values in facts.items()
        if values
    )


def _table(rows: Sequence[Cells]) -> str:
    headings = list(dict.fromkeys(heading for cells in rows for heading in cells))
    return markdown.table(headings, [[_worded(row.get(h)) for h in headings] for row in rows])


def _worded(cell: Cell) -> str:
    if isinstance(cell, Time):
        return duration(cell.seconds)
    if isinstance(cell, float):
        return three_figures(cell)
    if isinstance(cell, int):
        return f"{cell:,}"
    return NOTHING if cell is None else cell
