"""A summary as Markdown."""

import re
from collections.abc import Iterable

from andrey.bench.output.blocks import Block, Listing
from andrey.bench.output.sections import SECTIONS, blocks_of
from andrey.bench.output.tables import conditions
from andrey.bench.summaries.results import Summary


def render(summary: Summary, sections: Iterable[str]) -> str:
    """The conditions of the measurement, then the named sections."""
    parts = [escape(conditions(summary)), *map(_block, blocks_of(summary, sections))]
    return "\n\n".join(parts) + "\n"


def render_all(summaries: Iterable[Summary]) -> str:
    return "\n".join(f"## {escape(s.campaign)}\n\n{render(s, SECTIONS)}" for s in summaries)


def escape(text: str) -> str:
    """A user's text, so that it renders as written and cannot end a cell or open a tag."""
    text = " ".join(text.split())
    # An underscore inside a word is never emphasis, and names are full of them.
    return re.sub(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _block(block: Block) -> str:
    if isinstance(block, Listing):
        items = "\n".join(f"- **{escape(who)}**: {escape(what)}" for who, what in block.items)
        return f"**{block.title}:**\n\n{items}" if items else f"**{block.title}:** none."
    headings, *rows = (list(map(escape, cells)) for cells in [block.headings, *block.rows])
    return f"**{escape(block.title)}**{block.caption}\n\n{table(headings, rows)}"


def table(headings: list[str], rows: list[list[str]]) -> str:
    """Of cells that are Markdown already."""
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
