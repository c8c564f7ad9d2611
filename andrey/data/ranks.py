"""Normal scores of ranks, which make any monotone distortion of Gaussian data Gaussian again.

This is the nonparanormal model of Liu, Lafferty and Wasserman (2009).
"""

from dataclasses import replace

import numpy as np

from andrey.data.audit import audited
from andrey.data.audit.dependence import check_numbers
from andrey.notes import Topic, note
from andrey.tables.profile import profile_of
from andrey.tables.table import Table


def normal_scores(table: Table) -> Table:
    """The audit comes first, because ranks would hide a total or a code for a gap."""
    table = audited(table)
    assert table.findings is not None
    varies = profile_of(table).span > 0
    numeric = [j for j, levels in enumerate(table.levels) if varies[j] and not levels]
    check_numbers(table)
    ranked = table.with_columns({j: (_scores(table.values[:, j]), None) for j in numeric})
    originals = {
        table.names[j]: np.array([_distinct(ranked.values[:, j]), _distinct(table.values[:, j])])
        for j in numeric
    }
    notes = [kept for kept in table.notes if kept.code != "far_outliers"]
    return replace(
        ranked,
        settled=table.settled.union(table.names[j] for j in numeric),
        notes=(*notes, _ranked()),
        findings=table.findings._replace(skewed=(), transform="rank", originals=originals),
    )


def in_own_units(table: Table) -> Table:
    """The table with the values that its normal scores stand for, if it has any."""
    if not (table.findings and (originals := table.findings.originals)):
        return table
    restored = {
        j: (np.interp(table.values[:, j], *originals[name]), None)
        for j, name in enumerate(table.names)
        if name in originals and not table.levels[j]
    }
    findings = table.findings._replace(transform=None, originals=None)
    return replace(table.with_columns(restored), findings=findings)


def _distinct(values: np.ndarray) -> np.ndarray:
    return np.unique(values[~np.isnan(values)])


def _scores(values: np.ndarray) -> np.ndarray:
    from scipy.special import ndtri

    scores, is_seen = values.copy(), ~np.isnan(values)
    _, places, sizes = np.unique(values[is_seen], return_inverse=True, return_counts=True)
    middles = sizes.cumsum() - (sizes - 1) / 2  # tied values share their mean rank
    scores[is_seen] = ndtri(middles / (len(places) + 1))[places]
    return scores


@note(Topic.TABLE)
def _ranked() -> str:
    return "Continuous columns were replaced by the normal scores of their ranks."
