"""What every command does with its notes: they follow the answer, and `--quiet` drops them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from andrey.messages import holding_notes, logger
from andrey.notes import note_lines


def _silence(context: click.Context, option: click.Parameter, is_quiet: bool) -> None:
    if is_quiet:
        logger.setLevel(logging.WARNING)


QUIET = click.Option(
    ["--quiet", "-q"],
    is_flag=True,
    expose_value=False,
    is_eager=True,
    callback=_silence,
    help="No notes or progress.",
)


def with_quiet(command: click.Command) -> click.Command:
    """The command, or each one of a group, with the option `--quiet`."""
    for member in getattr(command, "commands", {}).values():
        with_quiet(member)
    if QUIET not in command.params:
        command.params.append(QUIET)
    return command


@contextmanager
def notes_last() -> Iterator[None]:
    """Print a command's notes when it ends, on standard error. Its `--quiet` ends with it."""
    level = logger.level
    with holding_notes() as notes:
        try:
            yield
        finally:
            is_heard = logger.isEnabledFor(logging.INFO)
            logger.setLevel(level)
            with suppress(OSError):  # which must not hide the command's own error
                for line in note_lines(notes if is_heard else []):
                    click.echo(line, err=True)
