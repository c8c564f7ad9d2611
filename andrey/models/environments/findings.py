"""What a result says of its environments: each one's targets, and what goes against those named."""

from typing import Any, NamedTuple

import numpy as np

from andrey.errors import quoted
from andrey.models.environments.design import Design
from andrey.models.problem import Problem
from andrey.notes import Note, Topic, note
from andrey.scores.changes import KINDS, SAME, SET

_HANDFUL = 20  # rows
_VISIBLE = 7.0  # as twice a log-likelihood; chance gives a new mean and spread about 2
_MOST_LISTED = 6


class Changes(NamedTuple):
    """Both are `[variable, environment]`."""

    kinds: np.ndarray
    margins: np.ndarray  # how much more no change would cost than the best, price included

    @classmethod
    def as_named(cls, design: Design) -> "Changes":
        return cls(np.where(design.is_target, SET, SAME), np.where(design.is_target, np.inf, 0.0))


def account_of(problem: Problem, design: Design, changes: Changes, drift: float) -> dict[str, Any]:
    """The metadata "targets" and "environments". Notes go to the problem."""
    given = problem.table.environments
    assert given is not None
    names, number = problem.names(), {name: e for e, name in enumerate(design.names)}
    is_listed, in_table = (changes.kinds != SAME) | design.is_target, problem.columns.argsort()
    confidences = 0.5 + np.tanh(changes.margins / 4) / 2
    targets, listed = {}, []
    for environment in given.names:
        e = number[environment]
        own = in_table[is_listed[in_table, e]].tolist()
        targets[environment] = list(given.targets.get(environment, names[own]))
        listed += [
            {
                "environment": environment,
                "column": names[v],
                "kind": KINDS[changes.kinds[v, e]],
                "is_given": bool(design.is_target[v, e]),
                "confidence": None
                if design.is_target[v, e]
                else round(confidences[v, e].item(), 3),
            }
            for v in own
        ]
    problem.notes += notes_on_changes(names, design, changes, drift)
    sizes = dict(zip(given.names, given.sizes.tolist(), strict=True))
    found = {"column": given.column, "rows": sizes, "drift": round(drift, 3), "changes": listed}
    return {"targets": targets, "environments": found}


def notes_on_changes(
    names: np.ndarray, design: Design, changes: Changes, drift: float
) -> list[Note]:
    is_target, kinds, is_small = design.is_target, changes.kinds, design.sizes < _HANDFUL
    doubts = [
        (_targets_not_changed, is_target & (kinds == SAME)),
        (_targets_not_set, is_target & (kinds != SAME) & (kinds != SET)),
        (_targets_unseen, is_target & (kinds == SET) & (changes.margins < _VISIBLE) & ~is_small),
        (_targets_not_named, design.is_named & ~is_target & (kinds != SAME)),
    ]
    notes = []
    for wording, is_meant in doubts:
        if pairs := sorted((names[v], design.names[e]) for v, e in np.argwhere(is_meant)):
            notes.append(wording([v for v, _ in pairs], [e for _, e in pairs]))
    if always := sorted(names[is_target.all(axis=1)]):
        notes.append(_always_set(always))
    if small := sorted(name for name, flag in zip(design.names, is_small, strict=True) if flag):
        notes.append(_small_environments(small))
    if len(design.names) == 1:
        notes.append(_one_environment(design.names[0]))
    if drift:
        notes.append(_drift(round(drift, 2)))
    return notes


def _listed(columns: list[str], environments: list[str]) -> str:
    pairs = [f"{v!r} in {e!r}" for v, e in zip(columns, environments, strict=True)]
    more = f" and {len(pairs) - _MOST_LISTED} more" if len(pairs) > _MOST_LISTED else ""
    return ", ".join(pairs[:_MOST_LISTED]) + more


@note(Topic.MODEL)
def _targets_not_changed(columns: list[str], environments: list[str]) -> str:
    return (
        f"The data contradict these named targets: {_listed(columns, environments)}. Each follows "
        "its causes there as it does elsewhere, and was taken as unchanged."
    )


@note(Topic.MODEL)
def _targets_not_set(columns: list[str], environments: list[str]) -> str:
    return (
        f"These named targets were changed, but not set: {_listed(columns, environments)}. Each "
        "still depends on its causes there, and was scored so."
    )


@note(Topic.MODEL)
def _targets_unseen(columns: list[str], environments: list[str]) -> str:
    return (
        f"The data show no change in these named targets: {_listed(columns, environments)}. If "
        "such an experiment failed, or is mislabelled, the arrows at its target may be wrong."
    )


@note(Topic.MODEL)
def _targets_not_named(columns: list[str], environments: list[str]) -> str:
    return (
        f"The data contradict the named targets, for these changed too: "
        f"{_listed(columns, environments)}. They were scored as further targets."
    )


@note(Topic.EVIDENCE)
def _always_set(columns: list[str]) -> str:
    return (
        f"Set in every environment, so that no cause of it can be found: {quoted(columns)}. Its "
        "effects can."
    )


@note(Topic.EVIDENCE)
def _small_environments(environments: list[str]) -> str:
    return (
        f"Fewer than {_HANDFUL} rows come from {quoted(environments)}. Only a large change can be "
        "seen in so few, and a direction that rests on them alone is weak."
    )


@note(Topic.EVIDENCE)
def _one_environment(environment: str) -> str:
    return f"All rows come from {environment!r}, so there is no other environment to compare with."


@note(Topic.TABLE)
def _drift(deviations: float) -> str:
    return (
        f"Most variables differ a little between environments, by about {deviations:g} deviations "
        "of their noise. That is allowed for, and only a larger change counts as a target."
    )
