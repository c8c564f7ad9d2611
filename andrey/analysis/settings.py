"""Checks of the keywords that only the analyses have."""

from numbers import Integral, Real
from typing import Any

from andrey.errors import InputError

MOST_RESAMPLES = 100_000


def check_resamples(count: Any) -> None:
    if not isinstance(count, Integral) or not 2 <= int(count) <= MOST_RESAMPLES:
        raise InputError(
            f"The resamples must be a whole number from 2 to {MOST_RESAMPLES:,}, not {count!r}."
        )


def check_share(*, may_be_one: bool = False, **shares: Any) -> None:
    for name, share in shares.items():
        if not isinstance(share, Real) or not (0 < float(share) < 1 or (may_be_one and share == 1)):
            raise InputError(f"{name} must be a number between 0 and 1, not {share!r}.")
