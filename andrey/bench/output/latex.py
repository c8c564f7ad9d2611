"""A summary as LaTeX tables, which need no package and are split to fit a page."""

import textwrap
from collections.abc import Iterable, Iterator

from pylatexenc.latexencode import unicode_to_latex

from andrey.bench.output.blocks import Table
from andrey.bench.output.sections import blocks_of
from andrey.bench.output.tables import conditions
from andrey.bench.summaries.results import Summary
from andrey.bench.wording import NOTHING

_LINE_CHARACTERS = 114  # of \footnotesize across a page with margins of an inch
_PAGE_ROWS = 40
_GAP_CHARACTERS = 2
_HEADING_CHARACTERS, _CELL_CHARACTERS = 8, 44  # longer text takes several lines


def render_all(summaries: Iterable[Summary]) -> str:
    parts = []
    for summary in summaries:
        parts.append(f"% {escape(summary.campaign)}. {escape(conditions(summary))}")
        for block in blocks_of(summary):
            if isinstance(block, Table):
                parts += _floats(block, summary.campaign)
    return "\n\n".join(parts) + "\n"


def document(tables: str) -> str:
    """A page is cleared now and then, since LaTeX can hold back only so many tables."""
    parts = tables.split("\n\n")
    pages = ["\n\n".join(parts[start : start + 16]) for start in range(0, len(parts), 16)]
    body = "\n\\clearpage\n".join(pages)
    return (
        "\\documentclass{article}\n\\usepackage[margin=1in]{geometry}\n"
        f"\\begin{{document}}\n{body}\\end{{document}}\n"
    )


def escape(text: str) -> str:
    coded = unicode_to_latex(
        " ".join(text.split()), unknown_char_policy="unihex", unknown_char_warning=False
    )
    coded = coded.replace("|", r"\textbar{}").replace("--", "-{}-")
    # After the \\ that ends a row, either of these would be read as its option.
    return "{}" + coded if coded.startswith(("[", "*")) else coded


def _floats(table: Table, campaign: str) -> Iterator[str]:
    table, continued = _without_constant_sizes(table), ""
    for columns in _column_groups(table):
        heading = _row(table, table.headings, columns, _HEADING_CHARACTERS)
        for start in range(0, len(table.rows), _PAGE_ROWS):
            page = table.rows[start : start + _PAGE_ROWS]
            rows = [_row(table, cells, columns, _CELL_CHARACTERS) for cells in page]
            caption = escape(f"{table.title}{table.caption} Campaign: {campaign}.{continued}")
            alignment = "".join("l" if column < table.keys else "r" for column in columns)
            lines = [
                r"\begin{table}[htbp]",
                r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
                rf"\caption{{{caption}}}",
                r"\smallskip",
                rf"\begin{{tabular}}{{{alignment}}}",
                *(r"\hline", heading, r"\hline", *rows, r"\hline"),
                r"\end{tabular}",
                r"\end{table}",
            ]
            yield "\n".join(lines)
            continued = " (Continued.)"


def _row(table: Table, cells: list[str], columns: list[int], width: int) -> str:
    stacked = (_stacked(cells[c], width, "l" if c < table.keys else "r") for c in columns)
    return " & ".join(stacked) + r" \\"


def _lines(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_long_words=False)


def _stacked(text: str, width: int, alignment: str) -> str:
    lines = list(map(escape, _lines(text, width)))
    if len(lines) < 2:
        return escape(text)
    stack = r"\\ ".join(lines)
    return rf"\begin{{tabular}}[b]{{@{{}}{alignment}@{{}}}}{stack}\end{{tabular}}"


def _without_constant_sizes(table: Table) -> Table:
    """A size that every row has is said once, in the caption."""
    for name in ("d", "n"):
        if name in table.headings[: table.keys]:
            column = table.headings.index(name)
            values = {row[column] for row in table.rows} - {NOTHING}
            if len(values) == 1:
                headings, *rows = (
                    r[:column] + r[column + 1 :] for r in [table.headings, *table.rows]
                )
                caption = f"{table.caption} {name} = {values.pop()}."
                table = Table(table.title, caption, headings, rows, table.keys - 1)
    return table


def _widest(texts: Iterable[str], width: int) -> int:
    """Of their lines, in characters. One that LaTeX lacks is printed as its code."""
    lines = [line for text in texts for line in _lines(text, width)]
    return max((len(line) + 9 * escape(line).count(r"\texttt{U+") for line in lines), default=0)


def _column_groups(table: Table) -> list[list[int]]:
    """Each has the columns that name a row, and as many others as fit beside them."""
    widths = [
        _GAP_CHARACTERS
        + max(_widest([heading], _HEADING_CHARACTERS), _widest(cells, _CELL_CHARACTERS))
        for heading, *cells in zip(table.headings, *table.rows, strict=True)
    ]
    keys = list(range(table.keys))
    groups = [[*keys, table.keys]]
    for column in range(table.keys + 1, len(widths)):
        if sum(widths[other] for other in groups[-1]) + widths[column] > _LINE_CHARACTERS:
            groups.append(list(keys))
        groups[-1].append(column)
    return groups
