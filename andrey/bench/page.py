"""Keeping the tables of a Markdown page equal to the records they come from."""

import re
from pathlib import Path

from andrey.bench.markdown import SECTIONS, render
from andrey.bench.records import FILE_PATTERN, read_records
from andrey.bench.settings import check_known
from andrey.bench.summary import summarize
from andrey.errors import InputError

_OPENING = "<!-- tables of "
_BLOCK = re.compile(
    rf"^(?P<opening>{_OPENING}(?P<campaign>[\w-]+): (?P<sections>[\w ]+) -->\n)"
    rf"(?:(?!{_OPENING}).*\n)*?"
    r"(?P<closing><!-- end of tables -->)$",
    re.MULTILINE,
)


def with_current_tables(page: str, records_folder: Path) -> str:
    """The page, with each marked block made afresh from the folder named in its marker."""

    def regenerate(block: re.Match[str]) -> str:
        sections = block["sections"].split()
        for section in sections:
            check_known(section, SECTIONS, "table")
        folder = records_folder / block["campaign"]
        tables = "Not recorded.\n"
        if any(folder.glob(FILE_PATTERN)):
            tables = "\n".join(render(s, sections) for s in summarize(read_records([folder])))
        return f"{block['opening']}\n{tables}\n{block['closing']}"

    updated, blocks = _BLOCK.subn(regenerate, page)
    if blocks == 0 or blocks != len(re.findall(f"^{_OPENING}", page, re.MULTILINE)):
        raise InputError(
            f"Tables go between a line such as '{_OPENING}pc: speed ratios -->' and a line "
            "'<!-- end of tables -->'. The page has no such block, or an incomplete one."
        )
    return updated
