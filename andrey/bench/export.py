"""A summary as JSON and CSV, and a folder with every form of it."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from andrey.bench.markdown import render_all
from andrey.bench.summary import Comparison, PairResult, Result, Size, Summary
from andrey.errors import InputError
from andrey.files import write_atomically

FORMAT_VERSION = 1
_ROW_TYPES = {"results": Result, "comparisons": Comparison}


def to_json(summaries: Sequence[Summary]) -> str:
    lists = [*_ROW_TYPES, "pair_results", "reference_slower", "worse_than_empty"]
    campaigns = [
        vars(summary) | {name: list(map(_flat, getattr(summary, name))) for name in lists}
        for summary in summaries
    ]
    return json.dumps({"format_version": FORMAT_VERSION, "campaigns": campaigns}, indent=1) + "\n"


def to_csv(summaries: Sequence[Summary], table: str = "results") -> str:
    """The "results" or the "comparisons" of every campaign."""
    columns = [*Size._fields, *(f.name for f in fields(_ROW_TYPES[table]) if f.name != "size")]
    return _csv(summaries, table, columns)


def pairs_to_csv(summaries: Sequence[Summary]) -> str:
    rows = [_flat(row) for summary in summaries for row in summary.pair_results]
    return _csv(summaries, "pair_results", list(dict.fromkeys(name for r in rows for name in r)))


def _csv(summaries: Sequence[Summary], table: str, columns: list[str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["campaign", "campaign_hash", *columns])
    for summary in summaries:
        for row in map(_flat, getattr(summary, table)):
            cells = [summary.campaign, summary.campaign_hash, *map(row.get, columns)]
            writer.writerow(map(_spreadsheet_safe, cells))
    return text.getvalue()


def write_folder(summaries: Sequence[Summary], folder: Path) -> list[Path]:
    """Write the tables in every format, and the plots. Returns the files."""
    from andrey.bench.plots import scaling_plots  # Matplotlib takes most of a second to import

    contents: dict[str, str | bytes] = {
        "summary.md": render_all(summaries),
        "summary.json": to_json(summaries),
        **{f"{table}.csv": to_csv(summaries, table) for table in _ROW_TYPES},
        **{name: plot.to_svg() for name, plot in scaling_plots(summaries).items()},
    }
    if any(summary.pair_results for summary in summaries):
        contents["pairs.csv"] = pairs_to_csv(summaries)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot create {folder}: {error.strerror}.") from None
    for name, content in contents.items():
        write_atomically(folder / name, content)
    return [folder / name for name in contents]


def _flat(row: Result | Comparison | PairResult) -> dict[str, Any]:
    values = asdict(row)
    size, metrics = values.pop("size"), values.pop("metrics", {})
    return size._asdict() | values | metrics


def _spreadsheet_safe(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, tuple):
        value = "; ".join(value)
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
