"""A summary as JSON and CSV, and a folder with every form of it."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from andrey.bench.output import latex, markdown
from andrey.bench.records import Record
from andrey.bench.scoring.yardsticks import metrics_of
from andrey.bench.summaries.inference import PairedTest, paired_tests
from andrey.bench.summaries.results import Comparison, PairResult, Result, Size, Summary
from andrey.errors import InputError
from andrey.files import write_atomically
from andrey.messages import say
from andrey.workers import Progress

FORMAT_VERSION = 1
_ROW_TYPES = {"results": Result, "comparisons": Comparison, "tests": PairedTest}
_FIT_COLUMNS = (
    "campaign campaign_hash run_id dataset d n seed solution repeat status reason seconds "
    "peak_bytes kind edges valid bic variance_sortability r2_sortability"
).split()


def to_json(summaries: Sequence[Summary]) -> str:
    lists = [*_ROW_TYPES, "pair_results", "reference_slower", "worse_than_empty"]
    campaigns = [
        {name: value for name, value in vars(summary).items() if name != "observations"}
        | {name: _rows(summary, name) for name in lists}
        for summary in summaries
    ]
    return json.dumps({"format_version": FORMAT_VERSION, "campaigns": campaigns}, indent=1) + "\n"


def to_csv(summaries: Sequence[Summary], table: str = "results") -> str:
    """The "results", "comparisons", "tests" or "pair_results" of every campaign."""
    own = [f.name for f in fields(_ROW_TYPES.get(table, PairResult))]
    columns = ["campaign", "campaign_hash", *Size._fields]
    columns += [name for name in own if name not in ("size", "metrics")]
    rows = [
        {"campaign": summary.campaign, "campaign_hash": summary.campaign_hash} | row
        for summary in summaries
        for row in _rows(summary, table)
    ]
    return _csv(rows, columns)


def fits_to_csv(records: Sequence[Record]) -> str:
    """A row for each record, with the settings of its grids and all its metrics."""
    rows = [
        metrics_of(record)
        | {f"data.{key}": value for key, value in record.data_point.items()}
        | {f"params.{key}": value for key, value in record.params.items()}
        | {name: getattr(record, name) for name in _FIT_COLUMNS}
        for record in records
    ]
    return _csv(rows, _FIT_COLUMNS)


def _csv(rows: list[dict[str, Any]], first_columns: list[str]) -> str:
    columns = dict.fromkeys([*first_columns, *(name for row in rows for name in row)])
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for cells in [columns, *(map(row.get, columns) for row in rows)]:
        writer.writerow(map(_spreadsheet_safe, cells))
    return text.getvalue()


def write_folder(
    summaries: Sequence[Summary], folder: Path, records: Sequence[Record] = ()
) -> list[Path]:
    """Write the tables in every format, and the figures. Returns the files."""
    from andrey.bench.output import webpage

    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot create {folder}: {error.strerror}.") from None
    pictures, tables = _pictures(summaries), latex.render_all(summaries)
    contents: dict[str, str | bytes] = {
        "summary.html": webpage.render(summaries, {k: v["svg"] for k, v in pictures.items()}),
        "summary.md": markdown.render_all(summaries),
        "summary.json": to_json(summaries),
        "summary.tex": latex.document(tables),
        "tables.tex": tables,
        **{f"{table}.csv": to_csv(summaries, table) for table in _ROW_TYPES},
    }
    if records:
        contents["fits.csv"] = fits_to_csv(records)
    if any(summary.pair_results for summary in summaries):
        contents["pairs.csv"] = to_csv(summaries, "pair_results")
    for stem, forms in pictures.items():
        contents |= {f"{stem}.{form}": picture for form, picture in forms.items()}
    for name, content in contents.items():
        write_atomically(folder / name, content)
    return [folder / name for name in contents]


def _pictures(summaries: Sequence[Summary]) -> dict[str, dict[str, bytes]]:
    from andrey.bench.output import figures, plots  # Matplotlib takes most of a second to import

    drawings = {stem: plot.figure for stem, plot in plots.scaling_plots(summaries).items()}
    for summary in summaries:
        prefix = f"{summary.campaign} " if len(summaries) > 1 else ""
        for chart in figures.charts_of(summary):
            drawings[plots.file_stem(prefix + chart.name, drawings)] = chart.figure
    pictures, progress = {}, Progress()
    for stem, draw in drawings.items():
        pictures[stem] = plots.saved(draw, ["svg", "pdf"])
        if progress.is_due():
            say(f"Drew {len(pictures)} of {len(drawings)} figures.")
    return pictures


def _rows(summary: Summary, table: str) -> list[dict[str, Any]]:
    rows = paired_tests(summary) if table == "tests" else getattr(summary, table)
    return list(map(_flat, rows))


def _flat(row: Result | Comparison | PairResult | PairedTest) -> dict[str, Any]:
    values = asdict(row)
    size, metrics = values.pop("size"), values.pop("metrics", {})
    if "shd" in metrics:  # a result's own `shd` is by its yardstick
        metrics["shd_in_own_class"] = metrics.pop("shd")
    return size._asdict() | values | {k: v for k, v in metrics.items() if k not in values}


def _spreadsheet_safe(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, tuple):
        value = "; ".join(value)
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
