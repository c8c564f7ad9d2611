"""How an adapter describes a method, so that a campaign can be checked without the peer."""

import math
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

Fit = Callable[..., Any]


class Allowed(NamedTuple):
    """The values that a setting may take, in words and as a test."""

    description: str
    test: Callable[[Any], bool]


class Method(NamedTuple):
    kind: str | None  # None: it returns no graph. "pair": it scores two columns, x -> y positive
    prepare: Callable[..., Fit]  # takes the keywords, imports the peer, returns the call to time
    keywords: Mapping[str, Allowed]
    to_marks: Callable[[Any], np.ndarray] | None
    load: Callable[[np.ndarray], Any] = np.asarray  # makes the call's argument, untimed
    told: tuple[str, ...] = ()  # what it can be told of experiments; see `told` in a campaign


def thread_budget() -> int:
    """The campaign's, for a peer that does not read it from the environment itself."""
    return int(os.environ.get("OMP_NUM_THREADS", 1))


def one_of(*options: object) -> Allowed:
    return Allowed(
        "one of " + ", ".join(map(repr, options)),
        lambda value: any(type(value) is type(option) and value == option for option in options),
    )


def whole_from(lowest: int) -> Allowed:
    return Allowed(
        f"a whole number from {lowest} up", lambda value: type(value) is int and value >= lowest
    )


BOOLEAN = Allowed("true or false", lambda value: type(value) is bool)
POSITIVE = Allowed(
    "a positive number", lambda value: type(value) in (int, float) and 0 < value < math.inf
)
PROBABILITY = Allowed("a number between 0 and 1", lambda value: POSITIVE.test(value) and value < 1)
