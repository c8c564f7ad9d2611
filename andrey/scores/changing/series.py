"""What the score of changing numbers is given: the columns, and the prices."""

from typing import NamedTuple

import numpy as np


class Series(NamedTuple):
    """Each variable as a block of columns, with the rows grouped by environment."""

    centred: np.ndarray  # [column, row], about the mean of the row's environment
    means: np.ndarray  # [column, environment]
    alone: np.ndarray  # [column, environment]: the cost with a mean and a variance of its own
    floors: np.ndarray  # per column: ties put no variance below this
    pooled: np.ndarray  # the columns' correlations within environments
    starts: np.ndarray  # the first row of each environment, and then the end
    sizes: np.ndarray
    first: np.ndarray  # the first column of each variable, and then the end
    own: np.ndarray  # so many columns are the variable itself; any others are curves of it
    is_stop: np.ndarray  # per column: a parent's curve may end with it


class Terms(NamedTuple):
    changes: np.ndarray  # [variable, kind, environment]: the price, which may be infinite
    is_fixed: bool  # no environment has a choice
    anchors: np.ndarray  # per variable: an environment that is likely to leave it alone
    worths: np.ndarray  # [variable, environment]: the rows that its mean is worth, given any drift
    edge: float
    column: float  # for each coefficient of an edge beyond its first
    # A parent whose gain within environments is below the first is passed over. One above the
    # second is surely helpful. Between them the exact cost decides.
    doubtful: tuple[float, float]
    shapes: np.ndarray  # per variable: the price of a density for its noise, which may be infinite
    has_curves: bool  # and with them products, and noise of uneven spread
