"""Keeping the tables of a Markdown page equal to the records they come from."""

import re
from pathlib import Path

from andrey.bench.output.markdown import render
from andrey.bench.output.plots import Plot, saved, scaling_plots
from andrey.bench.output.sections import DIGESTS, SECTIONS
from andrey.bench.records import FILE_PATTERN, read_records
from andrey.bench.settings import check_known
from andrey.bench.summaries.results import Summary
from andrey.bench.summaries.summary import summarize
from andrey.errors import InputError
from andrey.files import read_text, write_atomically

_PLOTS = "plots"
_IMAGES = "images"
_OPENING = "<!-- tables of "
_BLOCK = re.compile(
    rf"^(?P<opening>{_OPENING}(?P<campaign>[\w-]+): (?P<sections>[\w ]+) -->\n)"
    rf"(?:(?!{_OPENING}).*\n)*?"
    r"(?P<closing><!-- end of tables -->)$",
    re.MULTILINE,
)


def update_page(path: Path, records_folder: Path) -> None:
    page = with_current_tables(read_text(path), records_folder)
    for name, plot in plots_of(page, records_folder).items():
        (path.parent / _IMAGES).mkdir(exist_ok=True)
        write_atomically(path.parent / name, saved(plot.figure, ["svg"], plot.fingerprint)["svg"])
    write_atomically(path, page)


def plots_of(page: str, records_folder: Path) -> dict[str, Plot]:
    """The plots that the page shows, by their paths from its folder."""
    return {
        f"{_IMAGES}/{name}.svg": plot
        for block in _BLOCK.finditer(page)
        if _PLOTS in block["sections"].split()
        for name, plot in scaling_plots(_summaries(records_folder / block["campaign"])).items()
    }


def with_current_tables(page: str, records_folder: Path) -> str:
    """The page, with each marked block made afresh from the folder named in its marker."""

    def regenerate(block: re.Match[str]) -> str:
        sections = block["sections"].split()
        for section in sections:
            check_known(section, [*SECTIONS, *DIGESTS, _PLOTS], "table")
        summaries = _summaries(records_folder / block["campaign"])
        parts = [render(s, [name for name in sections if name != _PLOTS]) for s in summaries]
        if _PLOTS in sections:
            parts += [
                f"![Seconds per fit]({_IMAGES}/{name}.svg)\n" for name in scaling_plots(summaries)
            ]
        tables = "\n".join(parts) or "Not recorded.\n"
        return f"{block['opening']}\n{tables}\n{block['closing']}"

    updated, blocks = _BLOCK.subn(regenerate, page)
    if blocks == 0 or blocks != len(re.findall(f"^{_OPENING}", page, re.MULTILINE)):
        raise InputError(
            f"Tables go between a line such as '{_OPENING}pc: speed ratios -->' and a line "
            "'<!-- end of tables -->'. The page has no such block, or an incomplete one."
        )
    return updated


def _summaries(folder: Path) -> list[Summary]:
    return summarize(read_records([folder])) if any(folder.glob(FILE_PATTERN)) else []
