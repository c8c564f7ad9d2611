"""Notices and progress: to the `andrey` logger, or to standard error without logging set up."""

import logging
import sys

logger = logging.getLogger("andrey")
if logger.level == logging.NOTSET:
    logger.setLevel(logging.INFO)


def say(text: str) -> None:
    """Tell the user something. `logging.getLogger("andrey").setLevel("WARNING")` silences it."""
    if logger.hasHandlers():
        logger.info(text)
    elif logger.isEnabledFor(logging.INFO):
        print(text, file=sys.stderr, flush=True)
