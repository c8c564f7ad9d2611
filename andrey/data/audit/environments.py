"""Values that the environment alone decides."""

import numpy as np

from andrey.tables.profile import Profile
from andrey.tables.table import Table

_ROWS_SCREENED = 20


def fixed_columns(table: Table, profile: Profile) -> dict[int, str]:
    """Those with one value in each environment, such as a site's altitude.

    Nothing tells their effects from the environment's own, unless they are named as what was set.
    """
    if (found := table.environments) is None:
        return {}
    head = table.values[np.flatnonzero(found.codes == found.sizes.argmax())[:_ROWS_SCREENED]]
    suspects = ~(np.fmax.reduce(head) > np.fmin.reduce(head)) & (profile.span > 0)
    named = table.settled.union(*found.targets.values())
    fixed = {}
    for j in np.flatnonzero(suspects).tolist():
        highest = np.full(len(found.names), -np.inf)
        np.fmax.at(highest, found.codes, table.values[:, j])
        if table.names[j] not in named and not (table.values[:, j] < highest[found.codes]).any():
            fixed[j] = "one value in each environment"
    return fixed


def is_setting(table: Table, j: int, value: float, *, must_be_named: bool) -> bool:
    """Whether the value fills the environments that it occurs in, as if they had set the column."""
    if (found := table.environments) is None:
        return False
    values = table.values[:, j]
    own = np.unique(found.codes[values == value])
    others = values[np.isin(found.codes, own) & (values != value)]
    is_named = all(table.names[j] in found.targets.get(found.names[e], ()) for e in own)
    return bool(np.isnan(others).all()) and (is_named or not must_be_named)
