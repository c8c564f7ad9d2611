"""Where a command's table comes from: a file or a packaged dataset, and the columns to use."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from andrey.cli.options import Command, parameter_options, parse_parameters
from andrey.messages import say
from andrey.parameters import COLUMN_KEYWORDS, READING_KEYWORDS

if TYPE_CHECKING:
    from andrey.data import Table

_LARGE_FILE = 20_000_000  # bytes. Its first steps take seconds, and say nothing themselves


def table_options(command: Command) -> Command:
    """Add the argument FILE, `--dataset`, and the options for reading and choosing columns."""
    command = parameter_options([*COLUMN_KEYWORDS, *READING_KEYWORDS])(command)
    command = click.option(
        "--dataset", metavar="NAME", help="Packaged data, in place of FILE, such as sachs."
    )(command)
    return click.argument("file", required=False)(command)


@dataclass(frozen=True)
class Source:
    file: str | None
    dataset: str | None
    reading: dict[str, Any]
    choice: dict[str, Any]

    @classmethod
    def take_from(cls, options: dict[str, Any]) -> "Source":
        """Remove what `table_options` added from a command's options, and check it."""
        file, dataset = options.pop("file"), options.pop("dataset")
        if (file is None) == (dataset is None):
            raise click.UsageError("Give either a FILE or --dataset.")
        reading = parse_parameters({key: options.pop(key) for key in READING_KEYWORDS})
        choice = parse_parameters({key: options.pop(key) for key in COLUMN_KEYWORDS})
        if dataset is not None and reading:
            raise click.UsageError("The options for reading a file do not apply to --dataset.")
        return cls(file, dataset, reading, choice)

    def read(self) -> "Table":
        from andrey.data import load_dataset, read_table, select

        if self.file is None:
            dataset = load_dataset(str(self.dataset))
            table, named = dataset.table, self.choice.get("exclude", ())
            if dataset.environment and dataset.environment not in named:
                self.choice.setdefault("environment", dataset.environment)
        else:
            if is_large := os.path.isfile(self.file) and os.path.getsize(self.file) > _LARGE_FILE:
                say(f"Reading {self.file}.")
            table = read_table(self.file, **self.reading)
            if is_large:
                say(f"Examining {table.rows:,} rows of {len(table.names):,} columns.")
        return select(table, **self.choice) if self.choice else table
