"""`cause_effect`: which of two variables causes the other, and how sure that is."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from andrey.notes import note_lines
from andrey.pairs.cases import BACKWARD, CASES, FORWARD, UNDECIDED
from andrey.pairs.coefficients import MISFITS
from andrey.pairs.evidence import DEFAULT_METHOD, Evidence, check_method
from andrey.pairs.inputs import Pair, pair_of_series, without_wild_rows
from andrey.pairs.models import dependence_test, normality_p_value
from andrey.pairs.variable import Variable
from andrey.parameters import check_parameters
from andrey.version import VERSION

FORMAT_VERSION = 1
ALPHA = 0.05  # of the tests of dependence, normality and direction
DECISIVE = 0.7  # the probability from which the default names a direction


def cause_effect(x: Any, y: Any, *, method: str = DEFAULT_METHOD, seed: int = 0) -> "CauseEffect":
    """Judge whether x causes y or y causes x, from their joint distribution alone.

    Rows with a missing or wild value are left out. docs/pairs.md has the assumptions.

    Parameters
    ----------
    x, y : array or Series
        The two variables, of equal length.
    method : str
        "combined", or one coefficient: "r2", "reci", "anm", "igci_entropy", "igci_slope", "cds" or
        "location_scale".
    seed : int
        The seed of the bootstrap.

    Returns
    -------
    CauseEffect
        Its `direction` is "x->y", "y->x" or "undecided". A positive `score` favours "x->y".

    Raises
    ------
    InputError
        If there is no such method, or the values cannot be judged as a pair.

    References
    ----------
    Hoyer et al. (2008) for "anm", Daniušis et al. (2010) for IGCI, Fonollosa (2016) for "cds",
    Blöbaum et al. (2018) for "reci", and Immer et al. (2023) for "location_scale".

    Examples
    --------
    >>> import numpy as np
    >>> x, noise = np.random.default_rng(0).uniform(-1, 1, (2, 300))
    >>> andrey.cause_effect(x, x**2 + noise / 5).direction
    'x->y'
    """
    return CauseEffect(pair_of_series(x, y), method, seed)


class CauseEffect:
    """A pair's verdict. `score` is computed at once, and the rest when first read."""

    def __init__(
        self,
        pair: Pair,
        method: str = DEFAULT_METHOD,
        seed: int = 0,
        variable_of: Callable[[np.ndarray], Variable] = Variable,
    ):
        check_method(method)
        check_parameters(seed=seed)
        self.pair = pair = without_wild_rows(pair)
        self.names, self.rows, self.notes = pair.names, len(pair.x), pair.notes
        self.method, self.seed = method, int(seed)
        self.evidence = Evidence(variable_of(pair.x), variable_of(pair.y))
        self.score: float = self.evidence.score(method)  # positive: x causes y

    @cached_property
    def direction(self) -> str:
        """Either "x->y" or "y->x", or "undecided" where the evidence is weak."""
        return UNDECIDED if self.doubt else _sign_as_direction(self.score)

    @cached_property
    def doubt(self) -> str | None:
        """Why the direction is undecided, if it is."""
        if self.dependence_p_value > ALPHA:
            return "the variables may be independent"
        if normality_p_value(self.evidence.x, self.evidence.y) > ALPHA:
            return "the relation may be linear with Gaussian noise, which reads the same both ways"
        if self.method != DEFAULT_METHOD:
            is_stable = self.direction_p_value <= ALPHA
            return None if is_stable else "the score changes sign between samples of the rows"
        is_decisive = max(self.probabilities[FORWARD], self.probabilities[BACKWARD]) >= DECISIVE
        return None if is_decisive else f"neither direction has a probability of {DECISIVE:.0%}"

    @property
    def probabilities(self) -> dict[str, float]:
        """Of "x->y", "y->x", "common_cause" and "independent", always by the combined method."""
        return dict(zip(CASES, self.evidence.probabilities.tolist(), strict=True))

    @cached_property
    def dependence_p_value(self) -> float:
        """Small where the variables are dependent, in any way."""
        return dependence_test(self.evidence.x, self.evidence.y).p_value

    @cached_property
    def direction_p_value(self) -> float:
        """Small where the score keeps its sign in resampled rows. It is at least 0.02."""
        return self.evidence.direction_p_value(self.method, self.seed)

    @cached_property
    def coefficients(self) -> dict[str, float]:
        return {name: self.evidence.score(name) for name in MISFITS}

    @property
    def votes(self) -> dict[str, str]:
        """The direction that each coefficient would name if forced to."""
        return {name: _sign_as_direction(value) for name, value in self.coefficients.items()}

    def to_json(self) -> str:
        names = "method rows seed score direction doubt probabilities dependence_p_value"
        names += " direction_p_value coefficients votes notes"
        document = {"format_version": FORMAT_VERSION, "x": self.names[0], "y": self.names[1]}
        document |= {name: getattr(self, name) for name in names.split()}
        return json.dumps(document | {"version": VERSION}, indent=1) + "\n"

    def in_words(self, case: str) -> str:
        """A case or a direction, with the variables' names."""
        x, y = self.names
        return {FORWARD: f"{x} --> {y}", BACKWARD: f"{y} --> {x}"}.get(case, case.replace("_", " "))

    def describe(self) -> str:
        """The verdict and its evidence. `str` adds the notes."""
        x, y = self.names
        verdict = f"{x} and {y}: undecided, as {self.doubt}" if self.doubt else None
        return "\n".join(
            [
                verdict or self.in_words(self.direction),
                "",
                f"Score ({self.method}, {self.rows:,} rows): {self.score:+.3g}",
                f"Test of dependence: {p_in_words(self.dependence_p_value)}",
                f"Bootstrap test of the direction: {p_in_words(self.direction_p_value)}",
                "",
                "Probabilities, for pairs like the simulated ones:",
                *(f"  {p:6.1%}  {self.in_words(case)}" for case, p in self.probabilities.items()),
                "",
                "Votes:",
                *(
                    f"  {name:15}{self.coefficients[name]:+8.3f}  {self.in_words(vote)}"
                    for name, vote in self.votes.items()
                ),
            ]
        )

    def __str__(self) -> str:
        return "\n".join([self.describe(), *note_lines(self.notes)])

    def __repr__(self) -> str:
        return f"<CauseEffect of {self.names}: {self.method} score {self.score:+.3g}>"


def p_in_words(p_value: float) -> str:
    return "p < 1e-10" if p_value < 1e-10 else f"p = {p_value:.2g}"


def _sign_as_direction(score: float) -> str:
    return FORWARD if score > 0 else BACKWARD if score < 0 else UNDECIDED
