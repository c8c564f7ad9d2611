"""Telling ordered scales from mere codes, among columns that hold a few whole numbers."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from andrey.statistics.embedding import blocks_of
from andrey.statistics.ranks import normal_scores
from andrey.statistics.sample import canonical_sample
from andrey.tables.profile import profile_of
from andrey.tables.table import Table
from andrey.tables.types import as_numbers

_MOST_ROWS = 20_000
_COLUMNS_PER_BLOCK = 64
_LINKED = 20.0  # beyond its degrees of freedom, a chi-square this large is a link
_MOST_OFF_THE_SCALE = 0.15  # of what a scale's levels say of other columns
_MOST_CODES_AMONG_SCALES = 0.2  # in a table with no measurement
_LEAST_SCALES = 0.4
_SCALES_FOR_A_CODE = 5


def with_scales_as_numbers(table: Table) -> Table:
    """The audited table, with the columns of codes that behave as scales turned back to numbers."""
    assert table.findings is not None
    coded = [j for j, name in enumerate(table.names) if name in table.findings.coded]
    coded = [j for j in coded if len(table.levels[j] or ()) > 2]
    if not coded:
        return table
    verdicts = _like_their_fellows(table, coded, _are_scales(table, coded))
    if not any(verdicts):
        return table
    varied = np.flatnonzero(profile_of(table).span)
    if all(table.levels[j] for j in varied) and not table.orders:
        # Among categories alone, tables of counts fit anything, so the scales must be plain.
        scales, codes = verdicts.count(True), verdicts.count(False)
        is_mostly_scales = len(coded) - codes >= _LEAST_SCALES * len(varied)
        if codes > _MOST_CODES_AMONG_SCALES * scales or not is_mostly_scales:
            return table
    chosen = [j for j, is_scale in zip(coded, verdicts, strict=True) if is_scale is not False]
    names = [table.names[j] for j in chosen]
    findings = table.findings._replace(
        coded=tuple(v for v in table.findings.coded if v not in names)
    )
    orders = {**table.orders, **dict.fromkeys(names, ())}
    return replace(as_numbers(table, chosen), findings=findings, orders=orders)


def _like_their_fellows(
    table: Table, coded: list[int], verdicts: list[bool | None]
) -> list[bool | None]:
    """Items on the same points are all scales if most are. A few will always seem to bend."""
    tallies: dict[object, Counter[bool | None]] = defaultdict(Counter)
    for j, verdict in zip(coded, verdicts, strict=True):
        tallies[table.levels[j]][verdict] += 1
    scales = {
        levels
        for levels, tally in tallies.items()
        if tally[True] > _SCALES_FOR_A_CODE * max(tally[False], 1)
    }
    return [table.levels[j] in scales or v for j, v in zip(coded, verdicts, strict=True)]


def _are_scales(table: Table, coded: list[int]) -> list[bool | None]:
    """Whether the other columns rise or fall along its levels. None if none depends on it."""
    varied = np.flatnonzero(profile_of(table).span)
    if table.rows > _MOST_ROWS:
        table = canonical_sample(
            table, np.array(sorted(varied, key=table.names.__getitem__)), _MOST_ROWS
        )
    is_ordered = np.isin(varied, coded) | [not table.levels[j] for j in varied]
    ordered, others = varied[is_ordered], varied[~is_ordered]
    scores = [normal_scores(table.values[:, j]) for j in ordered]
    series = np.vstack([*scores, blocks_of(table, others)[0].T])
    series = np.nan_to_num(series - np.nanmean(series, axis=1, keepdims=True))
    series /= np.maximum(np.linalg.norm(series, axis=1, keepdims=True), 1e-300)

    verdicts: list[bool | None] = []
    for start in range(0, len(coded), _COLUMNS_PER_BLOCK):
        block = coded[start : start + _COLUMNS_PER_BLOCK]
        owns = ordered.searchsorted(block)
        is_level = [_level_masks(table, j) for j in block]
        ends = np.cumsum([len(levels) for levels in is_level])
        sums = np.split(np.vstack(is_level).astype(float) @ series.T, ends[:-1])
        along = table.rows * (series[owns] @ series.T) ** 2
        for k, own in enumerate(owns):
            sizes = np.maximum(is_level[k].sum(axis=1, keepdims=True), 1)
            whole = table.rows * (sums[k] ** 2 / sizes).sum(axis=0)
            whole[own] = 0.0
            verdicts.append(_is_scale(whole, along[k], len(sizes) - 1))
    return verdicts


def _level_masks(table: Table, j: int) -> np.ndarray:
    return table.values[:, j] == np.arange(len(table.levels[j] or ()))[:, None]


def _is_scale(whole: np.ndarray, along: np.ndarray, freedom: int) -> bool | None:
    """From the chi-squares of the other columns on its levels, and on a line along those."""
    is_linked = whole > freedom + _LINKED
    if not is_linked.any():
        return None
    off = (whole - along - (freedom - 1))[is_linked].sum()
    by_chance = 4 * np.sqrt(2 * (freedom - 1) * is_linked.sum()) + _LINKED / 2
    return bool(off <= max(_MOST_OFF_THE_SCALE * whole[is_linked].sum(), by_chance))
